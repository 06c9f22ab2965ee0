package rds.web.admin.signin;

import static java.util.Objects.requireNonNull;

import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.security.authentication.AuthenticationProvider;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;
import rds.site.Site;
import rds.site.access.Account;
import rds.site.access.Invitations;

/**
 * Checks a sign-in. Guesses are counted by address, so that a stranger cannot lock an admin out. A
 * peer on a private network may be a proxy, so its X-Forwarded-For is believed. Since that can be
 * forged, the peer has limits of its own, four times as wide.
 */
@Component
final class PasswordCheck implements AuthenticationProvider {
  private static final Logger log = LoggerFactory.getLogger(PasswordCheck.class);

  /** Loopback and private networks. */
  private static final Pattern PRIVATE_ADDRESS =
      Pattern.compile("(?i)(127|10|192\\.168|172\\.(1[6-9]|2\\d|3[01]))\\.|(0:){7}1$|f[cd]\\w\\w:");

  private final Site site;
  private final PasswordEncoder passwords = Invitations.passwords();
  private final Throttle byName = new Throttle(5);
  private final Throttle byAddress = new Throttle(30);
  private final Throttle byNameAtProxy = new Throttle(20);
  private final Throttle byProxy = new Throttle(120);

  /** Where a sign-in comes from: the other end of the connection, and whom that speaks for. */
  private record Client(String peer, String visitor) {
    static Client of(HttpServletRequest request) {
      String peer = request.getRemoteAddr();
      // A proxy appends the address that it saw.
      String named =
          String.join(",", Collections.list(request.getHeaders("X-Forwarded-For")))
              .replaceFirst("(?s).*,", "")
              .strip();
      return new Client(
          peer,
          PRIVATE_ADDRESS.matcher(peer).lookingAt() && named.matches("[\\p{XDigit}.:]{2,45}")
              ? named
              : peer);
    }
  }

  private record Count(Throttle throttle, String key) {
    void uncount() {
      throttle.uncount(key);
    }
  }

  PasswordCheck(Site site) {
    this.site = site;
  }

  @Override
  public Authentication authenticate(Authentication attempt) {
    Client from =
        Client.of(
            ((ServletRequestAttributes) RequestContextHolder.currentRequestAttributes())
                .getRequest());
    String address = from.visitor();
    String name = " " + attempt.getName().strip().toLowerCase(Locale.ROOT).hashCode();
    List<Count> counts =
        List.of(
            new Count(byAddress, from.toString()),
            new Count(byName, from + name),
            new Count(byProxy, from.peer()),
            new Count(byNameAtProxy, from.peer() + name));
    for (int i = 0; i < counts.size(); i++) {
      if (!counts.get(i).throttle().allow(counts.get(i).key(), Instant.now())) {
        // An attempt that is not checked must use up nobody's share.
        counts.subList(0, i).forEach(Count::uncount);
        throw new LockedException("Too many attempts");
      }
    }
    Account account = site.accounts().find(attempt.getName()).filter(Account::admin).orElse(null);
    if (!matches(String.valueOf(attempt.getCredentials()), account)) {
      // The name is left out, since people type their password there.
      log.warn("A sign-in from {} was refused", address);
      throw new BadCredentialsException("Wrong name or password");
    }
    counts.forEach(Count::uncount);
    log.info("{} signed in from {}", account, address);
    return UsernamePasswordAuthenticationToken.authenticated(
        requireNonNull(account), null, List.of());
  }

  /** It takes as long for an unknown name, so the time does not tell who is an admin. */
  private boolean matches(String password, @Nullable Account account) {
    if (account == null || account.passwordHash() == null) {
      passwords.encode("nobody's password");
      return false;
    }
    return passwords.matches(password, account.passwordHash());
  }

  @Override
  public boolean supports(Class<?> kind) {
    return kind == UsernamePasswordAuthenticationToken.class;
  }
}
