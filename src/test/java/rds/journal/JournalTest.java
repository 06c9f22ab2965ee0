package rds.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import rds.site.tasks.Document;
import rds.testing.Engine;
import rds.testing.StoreKind;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.Visitor;
import rds.testing.Web;

/** The journal as part of a site: pausing, retention, backup, export and the admin. */
@ParameterizedClass
@EnumSource(StoreKind.class)
class JournalTest {
  @Parameter StoreKind store;

  @TempDir Path folder;
  private TestSite site;
  private final Web web = new Web();

  @BeforeEach
  void addTask() {
    site = store.site(folder.resolve("home"));
    site.request("Members", TestSite.members(web.on("/m", ""), ""));
  }

  @AfterEach
  void close() {
    // There is none if its store is not installed.
    if (site != null) {
      site.close();
    }
    web.close();
  }

  @Test
  void undoPausesTheTaskUnlessItRefuses() {
    sync("a=Ada");
    sync("a=Bad");
    site.db().update("UPDATE ccMembers SET Name = 'Edited'");
    assertThat(site.rds("undo", "2").err())
        .containsIgnoringCase("1 row of ccMembers is changed (Email=\"a\"");
    assertThat(enabled()).isTrue();
    site.db().update("UPDATE ccMembers SET Name = 'Bad'");
    assertThat(site.rds("undo", "2").err()).contains("rds task enable Members");
    assertThat(enabled()).isFalse();
    assertThat(names(site)).containsExactly("Ada");
    if (store == StoreKind.SQLITE) {
      assertThat(site.column("SELECT mark FROM rds_commits")).isEmpty();
    }
    assertThat(site.ok("runs")).containsPattern("undo of run 2 +undo +ok");
    assertThat(site.rds("undo", "99").status()).isEqualTo(2);
  }

  @Test
  void aDryRunLeavesNothing() {
    web.on("/m", TestSite.stream("a=Ada"));
    site.ok("run", "Members", "--dry-run");
    assertThat(site.rds("undo", "1").err()).contains("changed no synced row");
  }

  @Test
  void oldEntriesGoAndReplayNeverPassesOverAGap() {
    sync("a=one");
    sync("a=two");
    site.ok("setting", "set", "keep-journal", "off");
    sync("a=three");
    site.ok("setting", "unset", "keep-journal");
    age(1, 61);
    age(2, 59);
    sync("a=four");
    assertThat(site.rds("undo", "1").err()).contains("older than keep-journal");
    assertThat(site.rds("replay", "--since", "1").err())
        .contains("no longer reaches back to run 1");
    assertThat(site.rds("replay", "--since", "2").err()).contains("add --skip 3");
    assertThat(site.rds("replay", "--since", "2", "--skip", "33").err()).contains("no run 33");
    site.ok("replay", "--since", "2", "--skip", "3,4");
    assertThat(names(site)).containsExactly("two");
  }

  @Test
  void aSmallRunCostsFewBytesAndNoFile() {
    for (int i = 0; i < 5; i++) {
      sync("ada@example.org=Ada " + i);
    }
    assertThat(number("max(length(contents))", "journal_entries")).isLessThan(400);
    assertThat(number("count(*)", "journal_layouts"))
        .as("an insert's and an update's")
        .isEqualTo(2);
    assertThat(site.home.folder().resolve("journal/5.journal")).doesNotExist();
  }

  @Test
  void entriesAndTheirLayoutsGoEvenWhileTheJournalIsOff() {
    sync("a=one");
    sync("a=two");
    site.ok("setting", "set", "keep-journal", "off");
    age(1, 61);
    age(2, 59);
    sync("a=three");
    assertThat(number("sum(id)", "journal_entries")).isEqualTo(2);
    assertThat(number("count(*)", "journal_layouts")).isEqualTo(1);
  }

  @Test
  void aLargeRunIsReadWholeAndUndoneFromABackup() {
    for (int run = 1; run <= 2; run++) {
      sync(
          IntStream.range(0, 9000)
              .mapToObj(i -> i + "=" + UUID.randomUUID())
              .toArray(String[]::new));
    }
    assertThat(number("count(*)", "journal_entries")).isZero();
    List<String> old = new ArrayList<>();
    site.site().journal().changes(2, row -> old.add(row.cells().get(0).before()));
    String zip = folder.resolve("site.zip").toString();
    site.ok("backup", zip);
    try (TestSite restored = new TestSite(folder.resolve("restored"))) {
      restored.ok("restore", zip);
      restored.ok("undo", "2");
      assertThat(names(store == StoreKind.SQLITE ? restored : site).stream().sorted())
          .isEqualTo(old.stream().sorted().toList());
    }
  }

  @Test
  void aBackupHoldsTheJournal() {
    sync("a=Ada");
    sync("a=Bad");
    String zip = folder.resolve("site.zip").toString();
    site.ok("backup", zip);
    try (TestSite restored = new TestSite(folder.resolve("restored"))) {
      restored.ok("restore", zip);
      assertThat(restored.ok("runs", "2")).contains("\"Ada\" -> \"Bad\"");
      restored.ok("undo", "2");
      // Only the built-in database is in a backup.
      assertThat(names(store == StoreKind.SQLITE ? restored : site)).containsExactly("Ada");
    }
  }

  @Test
  void aFailedExportLeavesTheOldFile() throws IOException {
    site.response(
        "Mine",
        "<Task><Parameter><Name>least</Name><Type>Integer</Type></Parameter><SyncTable><PageSize>1</PageSize>"
            + "<SQL>SELECT Email, Name FROM ccMembers WHERE length(Name) >= :least</SQL></SyncTable></Task>");
    sync("a=Ada", "b=Bo", "c=Cyd");
    Path file = Files.writeString(folder.resolve("out.xml.zst"), "old");
    assertThat(site.rds("export", "Mine", file.toString()).err()).contains("least");
    assertThat(file).hasContent("old");
    assertThat(site.ok("export", "Mine", file.toString(), "--parameter", "least=3"))
        .contains("2 rows");
    site.db().update("DELETE FROM ccMembers");
    site.ok("run", "Members", "--from", file.toString());
    assertThat(names(site)).containsExactly("Ada", "Cyd");
    assertThat(folder.toFile().list()).containsOnly("home", "out.xml.zst");
  }

  @Test
  void theAdminShowsUndoesReplaysAndExports() throws IOException {
    sync("a=Ada");
    sync("a=&lt;b>");
    site.response("All", "<Task><SyncTable><Name>ccMembers</Name></SyncTable></Task>");
    Visitor admin = Visitor.admin(site.serve(), "root");
    assertThat(admin.page("runs/2"))
        .containsIgnoringCase("ccMembers updated")
        .contains("Ada", "&lt;b&gt;", "runs/2/undo");
    admin.submit("runs/2/undo");
    await().until(() -> admin.page("runs/3").contains("is paused"));
    assertThat(names(site)).containsExactly("Ada");

    assertThat(admin.submit("replay", "since", "x")).contains("is not a run");
    admin.submit("replay", "since", "1", "skip", "3");
    await().until(() -> admin.page("runs/4").contains("Done."));
    assertThat(names(site)).containsExactly("<b>");

    long id = site.site().documents().named(Document.Kind.RESPONSE, "All").id();
    HttpResponse<String> file = admin.post("responses/" + id + "/export");
    assertThat(file.headers().firstValue("Content-Disposition"))
        .hasValue("attachment; filename=\"All.xml.gz\"");
    assertThat(file.body()).startsWith("\u001f");
  }

  private void sync(String... rows) {
    web.on("/m", TestSite.stream(rows));
    site.ok("run", "Members");
  }

  private boolean enabled() {
    return site.site().documents().named(Document.Kind.REQUEST, "Members").enabled();
  }

  private static List<String> names(TestSite site) {
    return site.column("SELECT Name FROM ccMembers ORDER BY Email");
  }

  private void age(long run, int days) {
    store()
        .update(
            "UPDATE " + table("journal_entries") + " SET written = ? WHERE id = ?",
            Instant.now().minus(Duration.ofDays(days)).toEpochMilli(),
            run);
  }

  private long number(String what, String table) {
    return store().queryForObject("SELECT " + what + " FROM " + table(table), Long.class);
  }

  private String table(String name) {
    return store == StoreKind.POSTGRES ? "rds_store." + name : name;
  }

  private JdbcTemplate store() {
    return store == StoreKind.POSTGRES
        ? site.db()
        : new TestDb(Engine.SQLITE, "jdbc:sqlite:" + site.home.folder().resolve("store.sqlite"))
            .jdbc();
  }
}
