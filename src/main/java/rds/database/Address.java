package rds.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a database is, and how to log in. */
public record Address(String url, @Nullable String user, @Nullable String password) {
  private static final Pattern SCHEMA_SETTING =
      Pattern.compile(
          "(?i)[?&;](currentSchema|schema|database|databaseName)=[^&;]*|search_path(=|%3D)[\\w,]+");

  private static final String HOST = "(?:\\[[^]@]*]|[^\\[:/?;,@()]*)(?::\\d+)?";

  /** What follows {@code //} in a URL with no login: hosts, a path, and settings. */
  private static final String NO_LOGIN =
      "(?:%s(?:,%1$s)*|[\\w=]*\\(.*\\))(?:/[^?;@]*(?:[:&,/]\\w+=.*)?)?(?:[?;][\\w.-]+=.*|[?;])?"
          .formatted(HOST);

  /** A password may hold any sign, so the login ends at the first {@code @} that can end it. */
  private static final Pattern LOGIN =
      Pattern.compile(
          "(?s)^(?<start>[\\w:]*//)(?!%s$)(?<user>[^:]*?)(?::(?<password>.*?))?@(?<rest>(?=[\\w\\[(][^?;@]*/)%1$s|[^@]*)$"
              .formatted(NO_LOGIN));

  /** A setting that holds a secret, in any driver's syntax. */
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)[\\w.-]*(?:password|passwd|pwd|pass|secret|token|key)\\d?\\s*=\\s*(?<password>\\{.*?}(?!})|[^&;]*)");

  /** The same database, with a login of the form {@code //user:password@} taken out of the URL. */
  Address withLoginApart() {
    Matcher login = LOGIN.matcher(url);
    if (!login.matches()) {
      return this;
    }
    String word = login.group("password");
    return new Address(
        login.group("start") + login.group("rest"),
        user != null ? user : decoded(login.group("user")),
        password != null || word == null ? password : decoded(word));
  }

  /** A driver's or a server's words, without the secrets that they may quote. */
  String hide(String message) {
    String shown = message.replace(url, toString());
    for (String secret : secrets()) {
      String quoted = Pattern.quote(secret);
      // A very short one would otherwise be found inside ordinary words.
      shown =
          shown.replaceAll(secret.length() < 4 ? "(?<!\\w)" + quoted + "(?!\\w)" : quoted, "***");
    }
    // A server cuts a long name short, and so may quote only the start of a setting.
    return shown.replaceAll("(?i)(password|pwd)=[^\\s&;\"']+", "$1=***");
  }

  public boolean holdsSecret() {
    return !secrets().isEmpty();
  }

  /** Each as written and decoded, and in the pieces into which a URL's parser may split it. */
  private List<String> secrets() {
    List<String> written = new ArrayList<>();
    List<Pattern> patterns = new ArrayList<>(List.of(LOGIN, SECRET));
    DatabaseEngine.of(url).loginInUrl().ifPresent(patterns::add);
    for (Pattern pattern : patterns) {
      Matcher found = pattern.matcher(url);
      while (found.find()) {
        written.add(requireNonNullElse(found.group("password"), ""));
      }
    }
    return Stream.concat(
            Stream.ofNullable(password),
            written.stream()
                .flatMap(
                    secret ->
                        Stream.concat(
                            Stream.of(secret, decoded(secret)),
                            Stream.of(secret.split("[@:/?;,&={}()]")))))
        .filter(secret -> !secret.isBlank())
        .sorted(Comparator.comparingInt(secret -> -secret.length()))
        .toList();
  }

  private static String decoded(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException notEscaped) {
      return text;
    }
  }

  /**
   * The URL without its login, and with only the settings that choose a schema or a database. The
   * others may hold a password. The journal knows a database by this text.
   */
  @Override
  public String toString() {
    String apart = withLoginApart().url;
    String plain =
        DatabaseEngine.of(url)
            .loginInUrl()
            .map(login -> login.matcher(apart).replaceFirst(""))
            .orElse(apart);
    return plain
            .replaceFirst("(?s)[?;].*", "")
            .replaceFirst(
                "(?is)(?<=[:/&,( ])[\\w.-]*(password|passwd|pwd|secret|token)\\d?\\s*=.*", "")
        + SCHEMA_SETTING
            .matcher(plain)
            .results()
            .map(setting -> " " + setting.group().replaceFirst("^[?&;]", ""))
            .collect(joining());
  }
}
