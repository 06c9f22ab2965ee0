package rds.site.databases;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.net.URI;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;
import rds.remote.Credential;
import rds.remote.Remote;
import rds.remote.Remotes;
import rds.site.store.Secrets;
import rds.site.store.Settings;
import rds.site.store.Store;

/** The remotes that a site knows, with their secrets encrypted. */
public final class SiteRemotes implements Remotes {
  /** By the text alone, since what a name resolves to can change. */
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[(0*:){2,7}0*1])(:\\d*)?");

  private final Store store;
  private final Secrets secrets;

  public SiteRemotes(Store store, Secrets secrets) {
    this.store = store;
    this.secrets = secrets;
  }

  /**
   * Puts the remote in the place of {@code old}, or adds it if that is null. It replaces no other.
   *
   * @param plainHttp whether its secret may cross a network unencrypted
   */
  public void save(@Nullable Remote old, Remote remote, boolean plainHttp) {
    check(remote);
    if (!plainHttp) {
      requireEncryption(old, remote);
    }
    Credential credential = remote.credential();
    store.atomically(
        () -> {
          if (old != null) {
            remove(old);
          }
          requireFree(remote.prefix().toString());
          Optional.ofNullable(remote.name()).ifPresent(this::requireFree);
          store.update(
              "INSERT INTO remotes VALUES (?, ?, ?, ?, ?, ?)",
              remote.prefix().toString(),
              remote.name(),
              credential == null ? null : scheme(credential),
              label(credential),
              credential == null ? null : secrets.seal(credential.secret()),
              remote.trustedCa());
        });
  }

  private void requireFree(String prefixOrName) {
    Optional<Remote> owner = find(prefixOrName);
    if (owner.isPresent()) {
      throw Failure.wrong(
          "\"%s\" already belongs to the remote %s. Choose another, or change that remote first."
              .formatted(prefixOrName, owner.get().prefix()));
    }
  }

  /** Asks for consent before a secret is stored for a place that it would reach unencrypted. */
  private static void requireEncryption(@Nullable Remote old, Remote remote) {
    boolean asBefore =
        old != null
            && old.prefix().equals(remote.prefix())
            && Objects.equals(old.credential(), remote.credential());
    if (exposesSecret(remote) && !asBefore) {
      throw Failure.wrong(
              "Anyone on the way to %s could read this secret. Use https instead."
                  .formatted(remote.prefix()))
          .curedBy(
              Cure.Action.ALLOW_PLAIN_HTTP.of("", "If the network is safe, add --plain-http."));
    }
  }

  /** Whether its secret would leave this machine unencrypted. */
  public static boolean exposesSecret(Remote remote) {
    return remote.credential() != null
        && remote.prefix().getScheme().equalsIgnoreCase("http")
        && !LOOPBACK.matcher(remote.prefix().getRawAuthority()).matches();
  }

  /** The given remote, with what it leaves out taken from the stored one. */
  public static Remote merged(@Nullable Remote stored, Remote given) {
    return stored == null
        ? given
        : new Remote(
            given.prefix(),
            given.name() == null ? stored.name() : given.name(),
            given.credential() == null ? stored.credential() : given.credential(),
            given.trustedCa() == null ? stored.trustedCa() : given.trustedCa());
  }

  public void remove(Remote remote) {
    store.update("DELETE FROM remotes WHERE prefix = ?", remote.prefix().toString());
  }

  /** A secret that the site's key cannot open is left out, so that it can be given again. */
  public Optional<Remote> find(String prefixOrName) {
    return store.first(
        "SELECT * FROM remotes WHERE prefix = ? OR lower(name) = lower(?)",
        (row, n) -> {
          try {
            return read(row, credential(row));
          } catch (Failure unreadable) {
            return read(row, null);
          }
        },
        prefixOrName,
        prefixOrName);
  }

  public Remote named(String prefixOrName) {
    return find(prefixOrName)
        .orElseThrow(
            () ->
                Failure.wrong("No remote has that prefix or name.")
                    .curedBy(Cure.Action.LIST_REMOTES.of("", "See them with: rds remote list")));
  }

  @Override
  public List<Remote> all() {
    return store.list(
        "SELECT * FROM remotes ORDER BY prefix", (row, n) -> read(row, credential(row)));
  }

  private static Remote read(ResultSet row, @Nullable Credential credential) throws SQLException {
    return new Remote(
        URI.create(row.getString("prefix")),
        row.getString("name"),
        credential,
        row.getString("trusted_ca"));
  }

  private @Nullable Credential credential(ResultSet row) throws SQLException {
    String scheme = row.getString("scheme");
    return scheme == null
        ? null
        : credential(scheme, row.getString("label"), secrets.open(row.getString("sealed_secret")));
  }

  /** A scheme is stored as the simple name of its record, so those names must stay. */
  public static Credential credential(String scheme, String label, String secret) {
    return switch (scheme) {
      case "Bearer" -> new Credential.Bearer(secret);
      case "Basic" -> new Credential.Basic(label, secret);
      case "Header" -> new Credential.Header(label, secret);
      case "Query" -> new Credential.Query(label, secret);
      default -> throw Failure.wrong("There is no kind of credential \"" + scheme + "\".");
    };
  }

  public static String scheme(Credential credential) {
    return credential.getClass().getSimpleName();
  }

  /** The name of its user, header or parameter; empty for a token. */
  public static String label(@Nullable Credential credential) {
    if (credential instanceof Credential.Basic basic) {
      return basic.user();
    } else if (credential instanceof Credential.Header header) {
      return header.name();
    }
    return credential instanceof Credential.Query query ? query.name() : "";
  }

  public static URI prefix(String typed) {
    URI prefix = Settings.webAddress(typed);
    if (prefix.getRawQuery() != null) {
      throw Failure.wrong("A remote covers every query. Leave out the ? and what follows it.");
    }
    return prefix;
  }

  private static void check(Remote remote) {
    if (remote.name() != null && !remote.name().matches("(?i)(?!(https?|file)$)[a-z][a-z0-9.-]*")) {
      throw Failure.wrong(
          "A remote's name is a letter and then letters, digits or hyphens, such as hq. It cannot be"
              + " http, https or file.");
    }
    if (remote.credential() != null) {
      check(remote.credential());
    }
    if (remote.trustedCa() != null && !isCertificates(remote.trustedCa())) {
      throw Failure.wrong(
          "The CA must be certificates in PEM, from -----BEGIN CERTIFICATE-----, with no private key.");
    }
  }

  private static void check(Credential credential) {
    boolean inHeader =
        credential instanceof Credential.Bearer || credential instanceof Credential.Header;
    if (!credential.secret().matches(inHeader ? "[ -~]+" : "\\P{Cntrl}+")) {
      throw Failure.wrong("Give the secret alone, on one line. A token or header is plain ASCII.");
    }
    String allowed = credential instanceof Credential.Header ? "[\\w.-]+" : "[^:\\p{Cntrl}]+";
    if (!(credential instanceof Credential.Bearer) && !label(credential).matches(allowed)) {
      throw Failure.wrong("Give the name of the user, header or parameter alone, with no colon.");
    }
  }

  private static boolean isCertificates(String pem) {
    try {
      return !pem.contains("PRIVATE KEY")
          && !CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
              .isEmpty();
    } catch (CertificateException e) {
      return false;
    }
  }
}
