package rds.site.store;

import java.io.File;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rds.Failure;

/** The values of a site's settings. */
public final class Settings {
  private static final String OFF = "off";
  private static final Pattern DURATION = Pattern.compile("([1-9][0-9]{0,4}) ?([smhd])");

  private final Store store;
  private final Secrets secrets;

  public Settings(Store store, Secrets secrets) {
    this.store = store;
    this.secrets = secrets;
  }

  public void set(Setting setting, String typed) {
    String value = checked(setting, typed.strip());
    store.atomically(
        () -> {
          unset(setting);
          store.update(
              "INSERT INTO settings VALUES (?, ?)",
              setting,
              setting.secret() ? secrets.seal(value) : value);
        });
  }

  /** Sets both files, or with two empty paths neither. */
  public void setTls(String certificate, String key) {
    boolean wanted = TlsFiles.of(certificate, key).isPresent();
    store.atomically(
        () ->
            Map.of(Setting.TLS_CERTIFICATE, certificate, Setting.TLS_KEY, key)
                .forEach(wanted ? this::set : (setting, empty) -> unset(setting)));
  }

  /** Empty for plain HTTP. Throws if the two settings do not make a working pair. */
  public Optional<TlsFiles> tls() {
    return TlsFiles.of(shown(Setting.TLS_CERTIFICATE), shown(Setting.TLS_KEY));
  }

  public void unset(Setting setting) {
    store.update("DELETE FROM settings WHERE name = ?", setting);
    if (setting == Setting.WEBHOOK) {
      store.update("DELETE FROM webhook_delivery");
    }
  }

  public Optional<String> text(Setting setting) {
    return stored(setting)
        .or(() -> Optional.of(setting.defaultValue()).filter(value -> !value.isEmpty()));
  }

  /** Empty while it has its default. */
  public Optional<String> stored(Setting setting) {
    return store
        .first("SELECT value FROM settings WHERE name = ?", (row, n) -> row.getString(1), setting)
        .map(value -> setting.secret() ? secrets.open(value) : value);
  }

  /** The value as a page or a terminal may show it. */
  public String shown(Setting setting) {
    return text(setting)
        .map(value -> setting.secret() ? "set, at " + URI.create(value).getHost() : value)
        .orElse("");
  }

  public int number(Setting setting) {
    return Integer.parseInt(text(setting).orElseThrow());
  }

  /** How long the journal keeps a run; empty while it is off. */
  public Optional<Duration> journalRetention() {
    return text(Setting.KEEP_JOURNAL).filter(value -> !value.equals(OFF)).map(Settings::duration);
  }

  public Duration duration(Setting setting) {
    return duration(text(setting).orElseThrow());
  }

  public static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      throw Failure.wrong("\"" + text + "\" is not a length of time. Write 90s, 20m, 6h or 30d.");
    }
    return Duration.parse(
        (parts.group(2).equals("d") ? "P" : "PT") + parts.group(1) + parts.group(2));
  }

  private static String checked(Setting setting, String value) {
    return switch (setting) {
      case URL -> siteUrl(value);
      case WEBHOOK -> {
        URI url = webAddress(value);
        if (url.getHost() == null || url.getPort() > 0xFFFF) {
          throw Failure.wrong("Give the webhook a valid host name, with no underscore, and port.");
        }
        yield url.toString();
      }
      case RUN_TIMEOUT, KEEP_RUNS, KEEP_CHANGES -> {
        duration(value);
        yield value;
      }
      case KEEP_JOURNAL -> value.equals(OFF) ? value : checked(Setting.KEEP_RUNS, value);
      case RUNS_AT_ONCE, FETCHES_AT_ONCE -> {
        if (!value.matches("[1-9][0-9]?|100")) {
          throw Failure.wrong("Give " + setting.label() + " a number from 1 to 100.");
        }
        yield value;
      }
      case TLS_CERTIFICATE, TLS_KEY -> {
        if (!new File(value).isFile()) {
          throw Failure.wrong(setting.label() + " takes the path of a PEM file. None is there.");
        }
        yield Path.of(value).toAbsolutePath().toString();
      }
    };
  }

  /** The address of a site or of one of its nodes, with no slash at its end. */
  public static String siteUrl(String typed) {
    URI url = webAddress(typed);
    if (url.getRawQuery() != null || !url.getRawPath().matches("(/[\\w~-][\\w.~-]*)*/?")) {
      throw Failure.wrong("Give the site's URL with a plain path, if any, and no query.");
    }
    return url.toString().replaceFirst("/$", "");
  }

  /** The message never repeats the text, which may hold a password. */
  public static URI webAddress(String typed) {
    Failure wrong =
        Failure.wrong(
            "Give a URL such as https://example.org/path, with no user, password, space or #.");
    try {
      URI url = new URI(typed.strip());
      if (!String.valueOf(url.getScheme()).matches("(?i)https?")
          || url.getRawAuthority() == null
          || url.getRawAuthority().contains("@")
          || url.getRawFragment() != null) {
        throw wrong;
      }
      return url;
    } catch (URISyntaxException e) {
      throw wrong;
    }
  }
}
