package rds.site.access;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import rds.Cure;
import rds.Failure;
import rds.Words;
import rds.site.store.NameRules;
import rds.site.store.Secrets;
import rds.site.store.Store;

/** Accounts and their tokens, of which only hashes are kept. */
public final class Accounts {
  public static final String ANONYMOUS = "anonymous";
  static final String PUBLIC = "public";

  /** The groups that every site has: anyone, or every account. */
  static final List<String> GROUPS = List.of(ANONYMOUS, PUBLIC);

  private final Store store;

  public Accounts(Store store) {
    this.store = store;
  }

  /** Adds an account, and answers its token, which cannot be seen again. */
  public String add(String typed, Profile profile) {
    String name = NameRules.checked("account", typed);
    if (name.contains(":") || GROUPS.contains(NameRules.folded(name))) {
      throw Failure.wrong(
          "An account cannot be called anonymous or public, or have a colon in its name.");
    }
    return store.transaction(
        () -> {
          if (find(name).isPresent()) {
            String rotate = "For a new token: rds account rotate " + Words.shell(name);
            throw Failure.wrong("There is already an account \"%s\".".formatted(name))
                .curedBy(Cure.Action.ROTATE_TOKEN.of(name, rotate));
          }
          if (isGroup(name)) {
            throw Failure.wrong(
                "\"%s\" is a group. Give the account another name.".formatted(name));
          }
          String sql =
              "INSERT INTO accounts (name, folded, admin) VALUES (?, ?, FALSE) RETURNING id";
          long id = store.number(sql, name, NameRules.folded(name));
          change(named(name), profile);
          return issue(id);
        });
  }

  public void change(Account account, Profile profile) {
    store.atomically(
        () -> {
          for (String group : profile.groups()) {
            if (GROUPS.contains(group) || find(group).isPresent()) {
              throw Failure.wrong(
                  "A grant to \"%s\" already means something else. Give the group another name."
                      .formatted(group));
            }
          }
          store.update(
              "UPDATE accounts SET admin = ?, monitor = ?, group_names = ?, expect_every = ?, heard = ? WHERE id = ?",
              profile.admin(),
              profile.monitor(),
              String.join(",", profile.groups()),
              profile.expectEvery(),
              account.profile().expectEvery() == null ? Instant.now() : account.heard(),
              account.id());
        });
  }

  /** Whether an account is in a group of this name, or a grant still names one. */
  boolean isGroup(String name) {
    String group = NameRules.folded(name);
    String granted = "SELECT count(*) FROM grants WHERE account IS NULL AND grantee = ?";
    return groups().contains(group) || store.number(granted, group) > 0;
  }

  /** Those that have members. */
  public List<String> groups() {
    return new Profile(false, false, store.texts("SELECT group_names FROM accounts"), null)
        .groups();
  }

  /** Notes a call. A busy caller's are written down only now and then. */
  public void heard(Account account) {
    if (account.isSilentFor(0.01)) {
      store.updateUnsynced(
          "UPDATE accounts SET heard = ? WHERE id = ?", Instant.now(), account.id());
    }
  }

  /** Makes this the account's only token, unless it is its present one. */
  public void useToken(Account account, String token) {
    if (!token.matches("[!-~]{32,}")) {
      throw Failure.wrong(
          "A token is at least 32 random characters, with no space. Make one with: openssl rand -hex 24");
    }
    if (withToken(token).filter(owner -> owner.id() != account.id()).isPresent()) {
      throw Failure.wrong("Another account has this token. Give each its own.");
    }
    if (!tokenHashes(account).contains(Secrets.hash(token))) {
      String hash = Secrets.hash(token);
      store.update("DELETE FROM tokens WHERE account = ? OR hash = ?", account.id(), hash);
      store.update("INSERT INTO tokens (hash, account) VALUES (?, ?)", hash, account.id());
    }
  }

  /** Of the tokens that do not expire. */
  public List<String> tokenHashes(Account account) {
    return store.texts(
        "SELECT hash FROM tokens WHERE account = ? AND expires IS NULL", account.id());
  }

  /** Answers a new token. No earlier one works for longer than the grace. */
  public String rotate(Account account, double graceHours) {
    if (!(graceHours >= 0 && graceHours <= 24 * 365)) {
      throw Failure.wrong("Give a grace of 0 to 8760 hours.");
    }
    Instant end = Instant.now().plusMillis((long) (graceHours * 3_600_000));
    return store.transaction(
        () -> {
          store.update(
              "UPDATE tokens SET expires = ? WHERE account = ? AND (expires IS NULL OR expires > ?)",
              end,
              account.id(),
              end);
          store.update("DELETE FROM tokens WHERE expires <= ?", Instant.now());
          return issue(account.id());
        });
  }

  /** Its tokens, grants and sessions end with it. */
  public void remove(Account account) {
    store.atomically(
        () -> {
          store.update("DELETE FROM fetches WHERE caller = ?", account.name());
          store.update("DELETE FROM accounts WHERE id = ?", account.id());
        });
  }

  public List<Account> list() {
    return select("TRUE ORDER BY folded");
  }

  public Optional<Account> find(String name) {
    return select("folded = ?", NameRules.folded(name)).stream().findFirst();
  }

  public Account named(String name) {
    return find(name).orElseThrow(() -> unknown(name));
  }

  private Failure unknown(String name) {
    List<String> known = store.texts("SELECT name FROM accounts ORDER BY folded");
    return NameRules.unknown(
        "account", name, known, Cure.Action.ADD_ACCOUNT, "rds account add NAME");
  }

  public Optional<Account> withToken(String token) {
    String owner =
        "id = (SELECT account FROM tokens WHERE hash = ? AND (expires IS NULL OR expires > ?))";
    return select(owner, Secrets.hash(token), Instant.now()).stream().findFirst();
  }

  private String issue(long account) {
    String token = Secrets.newToken();
    store.update("INSERT INTO tokens (hash, account) VALUES (?, ?)", Secrets.hash(token), account);
    return token;
  }

  private List<Account> select(String where, Object... values) {
    return store.list(
        "SELECT *, (SELECT max(expires) FROM tokens WHERE account = id) AS old FROM accounts WHERE "
            + where,
        (row, n) -> {
          Instant old = Store.nullableInstant(row, "old");
          return new Account(
              row.getLong("id"),
              row.getString("name"),
              new Profile(
                  row.getBoolean("admin"),
                  row.getBoolean("monitor"),
                  List.of(row.getString("group_names")),
                  row.getString("expect_every")),
              row.getString("password_hash"),
              old != null && old.isAfter(Instant.now()) ? old : null,
              Store.nullableInstant(row, "heard"));
        },
        values);
  }
}
