package rds.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Base64;
import java.util.Optional;
import rds.site.access.Account;
import rds.site.access.Accounts;

/** Tells from the {@code Authorization} header who calls. Only tokens count, never passwords. */
final class Callers {
  private Callers() {}

  static boolean presentsCredential(HttpServletRequest request) {
    return request.getHeader("Authorization") != null;
  }

  /** The account that calls, which is thereby heard from. */
  static Optional<Account> account(HttpServletRequest request, Accounts accounts) {
    Optional<Account> caller = presented(request, accounts);
    caller.ifPresent(accounts::heard);
    return caller;
  }

  /** The account of a bearer token, or of Basic with an account's name and its token. */
  private static Optional<Account> presented(HttpServletRequest request, Accounts accounts) {
    String header = requireNonNullElse(request.getHeader("Authorization"), "");
    String[] parts = header.strip().split(" +", 2);
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
      return accounts.withToken(parts[1]);
    } else if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
      return basic(parts[1], accounts);
    }
    return Optional.empty();
  }

  private static Optional<Account> basic(String encoded, Accounts accounts) {
    try {
      String[] pair = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
      return accounts
          .withToken(pair[pair.length - 1])
          .filter(account -> account.name().equalsIgnoreCase(pair[0]));
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
  }
}
