package rds.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.client5.http.utils.URIUtils;
import org.apache.hc.core5.net.URIBuilder;
import rds.Failure;

/** URLs as people and feeds write them. */
public final class Urls {
  private static final Pattern UNSAFE =
      Pattern.compile("[^!-~]+|[\"<>\\\\^`{|}]|%(?!\\p{XDigit}{2})");

  private Urls() {}

  /** Where a redirect or a next link leads. It never leads from https to plain http. */
  public static URI follow(URI base, String link) {
    URI target;
    try {
      target = web(URIUtils.resolve(base, escaped(link)));
    } catch (IllegalArgumentException | URISyntaxException e) {
      throw Failure.failed(base + " points to a link that is no http or https URL.");
    }
    if (base.getScheme().equals("https") && target.getScheme().equals("http")) {
      throw Failure.failed(
          "%s points to plain http at %s, which is not safe. Ask its owner to link to https."
              .formatted(base, target.getRawAuthority()));
    }
    return target;
  }

  static URI parse(String url) {
    try {
      return web(escaped(url));
    } catch (URISyntaxException e) {
      throw Failure.wrong(
          "\"%s\" is no URL: %s."
              .formatted(url.replaceFirst("(?s)//.*@", "//***@"), e.getReason()));
    }
  }

  /** Whether a URL has the prefix's scheme, host and port, and its path's whole segments. */
  static boolean covers(URI prefix, URI url) {
    List<String> head = segments(prefix);
    List<String> path = segments(url);
    return origin(prefix).equals(origin(url))
        && path.size() >= head.size()
        && path.subList(0, head.size()).equals(head)
        // A server may read an escaped "..", "..;" or "..\" as a way out of the prefix.
        && (head.isEmpty() || !url.getPath().matches("(?s).*[/\\\\]\\.\\.([/\\\\;].*)?"));
  }

  static String withoutQuery(URI url) {
    return url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath();
  }

  static URI withQuery(URI url, Stream<String> pairs) {
    String query = pairs.collect(joining("&"));
    return URI.create(withoutQuery(url) + (query.isEmpty() ? "" : "?" + query));
  }

  /** The query's {@code name=value} parts, still escaped. */
  static Stream<String> pairs(URI url) {
    return Stream.ofNullable(url.getRawQuery()).flatMap(query -> Stream.of(query.split("&")));
  }

  private static List<String> segments(URI url) {
    return Stream.of(url.getRawPath().split("/")).filter(part -> !part.isEmpty()).toList();
  }

  private static String origin(URI url) {
    URIBuilder parts = new URIBuilder(url);
    int usual = url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
    int port = parts.getPort() < 0 ? usual : parts.getPort();
    return (url.getScheme() + "://" + parts.getHost() + ":" + port).toLowerCase(Locale.ROOT);
  }

  private static URI escaped(String url) throws URISyntaxException {
    return new URI(
        UNSAFE
            .matcher(url.strip())
            .replaceAll(
                unsafe ->
                    HexFormat.of()
                        .withPrefix("%")
                        .withUpperCase()
                        .formatHex(unsafe.group().getBytes(UTF_8))));
  }

  private static URI web(URI url) throws URISyntaxException {
    String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
    String authority = url.getRawAuthority();
    if (!scheme.matches("https?")
        || authority == null
        || !authority.matches("(\\[.*]|[^:@]+)(:\\d{1,5})?")) {
      throw new URISyntaxException("", "it needs http:// or https:// and a host, with no login");
    }
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    return new URI(scheme + "://" + authority + url.normalize().getRawPath() + query);
  }
}
