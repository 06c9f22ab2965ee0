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

  /** What a task can be granted to besides an account: anyone, or every account. */
  public static final List<String> GROUPS = List.of(ANONYMOUS, PUBLIC);

  private final Store store;

  public Accounts(Store store) {
    this.store = store;
  }

  /** Adds an account, and answers its token, which cannot be seen again. */
  public String add(String typed, boolean admin) {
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
          String sql = "INSERT INTO accounts (name, folded, admin) VALUES (?, ?, ?) RETURNING id";
          return issue(store.number(sql, name, NameRules.folded(name), admin));
        });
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
              row.getBoolean("admin"),
              row.getString("password_hash"),
              old != null && old.isAfter(Instant.now()) ? old : null);
        },
        values);
  }
}
