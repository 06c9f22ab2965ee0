package rds.engine.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.client.tls.MariaDbX509TrustingManager;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.plugin.tls.main.DefaultTlsSocketPlugin;

/**
 * Chooses TLS as MySQL's own clients do. Their default, {@code PREFERRED}, encrypts wherever the
 * server offers it, and checks no certificate. MariaDB's driver lacks that mode, so this plugin
 * takes the checks out of its mode {@code allow}.
 */
public final class MySqlTls extends DefaultTlsSocketPlugin {
  private static final String TYPE = "RDS_PREFERRED";
  private static final String PREFERRED = "sslMode=allow&tlsSocketType=" + TYPE;

  /** A MySQL URL in the words of MariaDB's driver, which knows the other modes by their names. */
  static String driverUrl(String url) {
    String[] halves = url.split("\\?", 2);
    List<String> settings =
        new ArrayList<>(halves.length == 1 ? List.of() : List.of(halves[1].split("&")));
    Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    settings.stream()
        .map(setting -> setting.toLowerCase(Locale.ROOT).split("=", 2))
        .forEach(pair -> given.put(pair[0], pair.length == 1 ? "" : pair[1]));
    if (!isLeftToDriver(url, given)) {
      settings.removeIf(setting -> setting.matches("(?is)(sslMode|useSSL)(=.*)?"));
      settings.add(mode(given));
    }
    return halves[0].replaceFirst("^jdbc:mysql:", "jdbc:mariadb:")
        + "?"
        + String.join("&", settings);
  }

  /** MariaDB's {@code useSSL} checks the certificate, and a local socket needs no TLS. */
  private static boolean isLeftToDriver(String url, Map<String, String> given) {
    boolean checks =
        url.startsWith("jdbc:mariadb:")
            || given.containsKey("serverSslCert")
            || given.containsKey("trustStore");
    return !given.containsKey("sslMode")
        && ((checks && given.containsKey("useSSL"))
            || url.matches("(?is).*[?&(](localSocket|pipe|tlsSocketType|sslMode)=.*"));
  }

  private static String mode(Map<String, String> given) {
    String mode = given.get("sslMode");
    if (mode != null) {
      return mode.equals("preferred") ? PREFERRED : "sslMode=" + mode;
    } else if ("false".equals(given.get("useSSL"))) {
      return "sslMode=disable";
    } else if ("true".equals(given.get("verifyServerCertificate"))) {
      return "sslMode=verify-ca";
    }
    return given.containsKey("useSSL") || "true".equals(given.get("requireSSL"))
        ? "sslMode=trust"
        : PREFERRED;
  }

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public TrustManager[] getTrustManager(
      Configuration settings, ExceptionFactory errors, HostAddress host) {
    return new TrustManager[] {new MariaDbX509TrustingManager()};
  }

  @Override
  public void verify(String host, SSLSession session, long serverThread) {}
}
