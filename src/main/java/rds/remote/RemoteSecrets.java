package rds.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;
import rds.Names;

/** The remotes as they stand for one request: what to present where, and what never to show. */
record RemoteSecrets(List<Remote> remotes) {

  /** Expands a URL that starts with a remote's name. */
  URI resolve(String url) {
    int colon = url.indexOf(':');
    if (colon < 0 || url.matches("(?is)https?:.*")) {
      return Urls.parse(url);
    }
    String name = url.substring(0, colon);
    String rest = url.substring(colon + 1);
    List<Remote> named = remotes.stream().filter(remote -> remote.name() != null).toList();
    URI prefix =
        Names.find(name, named, remote -> requireNonNull(remote.name()))
            .orElseThrow(() -> unknown(name, url))
            .prefix();
    String base = Urls.withoutQuery(prefix);
    if (rest.startsWith("?task=") && prefix.getRawPath().length() <= 1) {
      rest = "RDSResponder" + rest;
    }
    return Urls.parse(
        rest.isEmpty() || rest.startsWith("?")
            ? base + rest
            : base.replaceFirst("/$", "") + "/" + rest.replaceFirst("^/", ""));
  }

  /** Before the colon may stand a host, or a scheme that RDS does not speak. */
  private static Failure unknown(String name, String url) {
    if (url.matches("(?s)[^:]*:(\\d+([/?].*)?|//.*)|[^:]*[/?].*")) {
      return Failure.wrong(
          "\"%s\" is no URL: it must start with http:// or https://.".formatted(url));
    }
    return Failure.wrong("No remote is named \"%s\".".formatted(name))
        .curedBy(
            Cure.Action.NAME_REMOTE.of(
                name, "Add it with: rds remote add URL_PREFIX --name " + name));
  }

  /** The URL without any secret parameter that a redirect or a next link has echoed. */
  URI clean(URI url) {
    List<String> secret =
        credentials()
            .filter(Credential.Query.class::isInstance)
            .map(each -> ((Credential.Query) each).name() + "=" + each.secret())
            .toList();
    return Urls.withQuery(
        url,
        Urls.pairs(url)
            .filter(
                pair ->
                    !secret.contains(pair) && !secret.contains(URLDecoder.decode(pair, UTF_8))));
  }

  /** Text from a server, without any secret that it has echoed. */
  String hide(String text) {
    return credentials()
        .flatMap(each -> Stream.of(each.secret(), URLEncoder.encode(each.secret(), UTF_8)))
        .filter(secret -> !secret.isEmpty())
        .reduce(text, (shown, secret) -> shown.replace(secret, "***"));
  }

  /** A request that carries the credential of the longest prefix that covers the URL. */
  HttpUriRequestBase request(String method, URI url) {
    Credential credential = closest(url, Remote::credential).orElse(null);
    if (credential instanceof Credential.Query query) {
      String pair =
          URLEncoder.encode(query.name(), UTF_8) + "=" + URLEncoder.encode(query.secret(), UTF_8);
      return new HttpUriRequestBase(
          method, Urls.withQuery(url, Stream.concat(Urls.pairs(url), Stream.of(pair))));
    }
    HttpUriRequestBase request = new HttpUriRequestBase(method, url);
    if (credential instanceof Credential.Bearer bearer) {
      request.setHeader("Authorization", "Bearer " + bearer.secret());
    } else if (credential instanceof Credential.Basic basic) {
      byte[] login = (basic.user() + ":" + basic.secret()).getBytes(UTF_8);
      request.setHeader("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
    } else if (credential instanceof Credential.Header header) {
      request.setHeader(header.name(), header.secret());
    }
    return request;
  }

  /** The PEM certificates to trust at this URL; empty for the JVM's own. */
  String trustedCa(URI url) {
    return closest(url, Remote::trustedCa).orElse("");
  }

  <T> Optional<T> closest(URI url, Function<Remote, @Nullable T> part) {
    return remotes.stream()
        .filter(remote -> Urls.covers(remote.prefix(), url))
        .sorted(Comparator.comparingInt(remote -> -remote.prefix().getRawPath().length()))
        .flatMap(remote -> Stream.ofNullable(part.apply(remote)))
        .findFirst();
  }

  private Stream<Credential> credentials() {
    return remotes.stream().flatMap(remote -> Stream.ofNullable(remote.credential()));
  }
}
