package rds.site.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import rds.Failure;
import rds.site.store.Secrets;
import rds.site.store.Store;

/** One-time links by which an admin chooses a password. There is no other way to get one. */
public final class Invitations {
  private static final Duration LIFE = Duration.ofHours(24);

  private final Store store;
  private final Accounts accounts;

  /** An open invitation. With no account, it creates the first admin. */
  public record Invitation(@Nullable String account) {}

  public Invitations(Store store, Accounts accounts) {
    this.store = store;
    this.accounts = accounts;
  }

  public static PasswordEncoder passwords() {
    return new BCryptPasswordEncoder();
  }

  /** A link, to follow the site's URL, for the first admin; empty once some admin can sign in. */
  public Optional<String> first() {
    return store.transaction(
        () ->
            store.number("SELECT count(password_hash) FROM accounts") > 0
                ? Optional.empty()
                : Optional.of(issue(null)));
  }

  /** A link, to follow the site's URL, that sets this admin's password. */
  public String invite(Account account) {
    if (!account.admin()) {
      throw Failure.wrong(
          "\"%s\" is not an admin, and needs no password. Add an admin with: rds account add NAME --admin"
              .formatted(account.name()));
    }
    return store.transaction(() -> issue(account.id()));
  }

  public Optional<Invitation> find(String code) {
    return store.first(
        """
        SELECT name FROM invitations LEFT JOIN accounts ON id = account
        WHERE hash = ? AND expires > ?
        """,
        (row, n) -> new Invitation(row.getString(1)),
        Secrets.hash(code),
        Instant.now());
  }

  /** Sets the password and spends the code. Only the first admin chooses a name. */
  public Account accept(String code, String chosenName, String password) {
    if (password.length() < 10 || password.getBytes(UTF_8).length > 72) {
      throw Failure.wrong("Choose a password of at least 10 characters and at most 72 bytes.");
    }
    String hash = passwords().encode(password);
    return store.transaction(
        () -> {
          Invitation invitation =
              find(code).orElseThrow(() -> Failure.wrong("This link was used, or is too old."));
          String name = requireNonNullElse(invitation.account(), chosenName);
          if (accounts.find(name).filter(Account::admin).isEmpty()) {
            accounts.add(name, new Profile(true, false, List.of(), null));
          }
          long id = accounts.named(name).id();
          store.update("UPDATE accounts SET password_hash = ? WHERE id = ?", hash, id);
          store.update("DELETE FROM invitations WHERE account IS NULL OR account = ?", id);
          return accounts.named(name);
        });
  }

  private String issue(@Nullable Long account) {
    String code = Secrets.newToken();
    // Each node prints a link for the first admin as it starts, and any of them must work.
    store.update(
        "DELETE FROM invitations WHERE account = ? OR expires <= ?", account, Instant.now());
    Instant expires = Instant.now().plus(LIFE);
    store.update("INSERT INTO invitations VALUES (?, ?, ?)", Secrets.hash(code), account, expires);
    return "/admin/welcome?code=" + code;
  }
}
