package rds.manage.folder;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rds.manage.folder.SiteEntry.Kind;
import rds.remote.Credential;
import rds.remote.Remote;
import rds.site.Site;
import rds.site.access.Account;
import rds.site.access.Grants;
import rds.site.databases.SiteDatabases;
import rds.site.databases.SiteRemotes;
import rds.site.store.Setting;
import rds.site.tasks.Document;
import rds.site.tasks.Schedule;

/** Reads what a site has as entries. */
record StoredEntries(Site site) {

  /** By their ids, in the order of their kinds. */
  Map<String, SiteEntry> read() {
    List<SiteEntry> all = new ArrayList<>();
    for (Setting setting : Setting.values()) {
      SiteEntry named = new SiteEntry(Kind.SETTING).with("Name", setting.label());
      site.settings().stored(setting).ifPresent(value -> all.add(named.with("Value", value)));
    }
    site.databases().list().stream()
        .filter(SiteDatabases.Entry::stored)
        .forEach(database -> all.add(database(database)));
    site.remotes().all().forEach(remote -> all.add(remote(remote)));
    site.accounts().list().forEach(account -> all.add(account(account)));
    for (Kind kind : List.of(Kind.CONTENT, Kind.RESPONSE, Kind.REQUEST)) {
      SiteEntry empty = new SiteEntry(kind);
      site.documents().list(empty.documentKind()).forEach(each -> all.add(document(empty, each)));
    }
    Map<String, SiteEntry> byId = new LinkedHashMap<>();
    all.forEach(entry -> byId.put(entry.id(), entry));
    return byId;
  }

  private static SiteEntry database(SiteDatabases.Entry database) {
    return new SiteEntry(Kind.DATABASE)
        .with("Name", database.name())
        .with("URL", database.address().url())
        .with("User", database.address().user())
        .with("Password", database.address().password());
  }

  private static SiteEntry remote(Remote remote) {
    Credential credential = remote.credential();
    return new SiteEntry(Kind.REMOTE)
        .with("URL", remote.prefix().toString())
        .with("Name", remote.name())
        .with("User", credential instanceof Credential.Basic basic ? basic.user() : null)
        .with("Header", credential instanceof Credential.Header header ? header.name() : null)
        .with("Query", credential instanceof Credential.Query query ? query.name() : null)
        .with("Secret", credential == null ? null : credential.secret())
        .with("CA", remote.trustedCa() == null ? null : remote.trustedCa().strip())
        .with("PlainHttp", SiteRemotes.exposesSecret(remote));
  }

  /** Its token is known only by its hash, which is enough to tell a change. */
  private SiteEntry account(Account account) {
    return new SiteEntry(Kind.ACCOUNT)
        .with("Name", account.name())
        .with("Admin", account.admin())
        .with("Monitor", account.profile().monitor())
        .withAll("Group", account.profile().groups())
        .with("ExpectEvery", account.profile().expectEvery())
        .withAll("Token", site.accounts().tokenHashes(account));
  }

  private SiteEntry document(SiteEntry empty, Document document) {
    List<Grants.Grant> grants = site.grants().of(document);
    Schedule schedule =
        site.timetable().of(document.id()).map(task -> task.schedule()).orElse(null);
    Schedule.Cron cron = schedule instanceof Schedule.Cron its ? its : null;
    return empty
        .with("Name", document.name())
        .with("Enabled", document.enabled() ? null : "false")
        .withAll("Read", grantees(grants, false))
        .withAll("Write", grantees(grants, true))
        .with("Every", schedule instanceof Schedule.Every every ? "" + every.minutes() : null)
        .with("Cron", cron == null ? null : cron.expression())
        .with("Zone", cron == null ? null : cron.zone().getId())
        .with("Live", schedule instanceof Schedule.Live)
        .with(SiteEntry.XML, document.xml());
  }

  private static List<String> grantees(List<Grants.Grant> grants, boolean write) {
    return grants.stream()
        .filter(each -> each.write() == write)
        .map(Grants.Grant::grantee)
        .toList();
  }
}
