package rds.web.admin.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.http.HttpServletRequest;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.util.UriComponentsBuilder;
import rds.Failure;

/** What every template may know of its request. */
public final class Page {
  /** A {@link Failure}, or just its words. */
  public static final String ERROR = "error";

  public static final String NOTICE = "notice";
  public static final String SECRET = "secret";

  /** The hidden field that tells one showing of a form from another. */
  static final String SHOWING = "_showing";

  /** The hidden field with the link of the page that the form stood on. */
  private static final String ORIGIN = "_origin";

  private static final Pattern MAY_HOLD_SECRET =
      Pattern.compile("(?is)@|[?;].*(pass|pwd|secret|token|key|sig|auth|credential)");

  private final HttpServletRequest request;
  private final Map<String, ?> model;
  private final Map<String, String> fields = new HashMap<>();

  public Page(HttpServletRequest request, Map<String, ?> model) {
    this.request = request;
    this.model = model;
    request.getParameterMap().forEach((name, values) -> fields.put(name, values[0]));
  }

  /** For one of several like forms: this page, with what was typed only if it was typed there. */
  public Page forForm(String field, String value) {
    Page form = new Page(request, model);
    if (!typed(field).equals(value)) {
      form.fields.clear();
    }
    return form;
  }

  /** Links are relative to this, so they hold under any context path. */
  public String base() {
    return request.getContextPath() + "/admin/";
  }

  /** The link that this page was asked for by. */
  public String here() {
    String query = request.getQueryString();
    return request.getRequestURI() + (query == null ? "" : "?" + query);
  }

  /** This page's link, with another value for one parameter. */
  public String with(String parameter, long value) {
    return UriComponentsBuilder.fromUriString(base() + origin())
        .replaceQueryParam(parameter, value)
        .build()
        .toUriString();
  }

  /** The link, below {@link #base}, that opens this page or the form that led to it. */
  public String origin() {
    return request.getMethod().equals("GET") && here().startsWith(base())
        ? here().substring(base().length())
        : requireNonNullElse(request.getParameter(ORIGIN), "");
  }

  public String user() {
    return request.getRemoteUser();
  }

  public String csrf() {
    return ((CsrfToken) request.getAttribute(CsrfToken.class.getName())).getToken();
  }

  public String showing() {
    return UUID.randomUUID().toString();
  }

  /** What was sent in a field, so that a refused form comes back filled. */
  public String typed(String field) {
    return typed(field, "");
  }

  public String typed(String field, String otherwise) {
    return fields.getOrDefault(field, otherwise);
  }

  /** The same for a URL, but empty if it may hold a password. */
  public String typedUrl(String field, String otherwise) {
    String url = typed(field, otherwise);
    return MAY_HOLD_SECRET.matcher(url).find() ? "" : url;
  }

  /** Whether a checkbox was ticked. */
  public boolean ticked(String field) {
    return fields.containsKey(field);
  }

  /** The parameters in this page's link; none if it answers a form. */
  public Map<String, String> query() {
    return request.getMethod().equals("GET") ? sent() : Map.of();
  }

  /** The fields that were sent, but for those that every form has. */
  public Map<String, String> sent() {
    Map<String, String> own = new HashMap<>(fields);
    own.keySet().removeIf(name -> name.startsWith("_"));
    return own;
  }

  /**
   * The revision that an edit form rests on: the one it was opened at, until the admin has been
   * shown what changed since.
   */
  public String revision(Revision stored) {
    return failure() instanceof Revision.Stale
        ? stored.digest()
        : typed(Revision.FIELD, stored.digest());
  }

  public @Nullable Failure failure() {
    Object error = model.get(ERROR);
    return error instanceof String words ? Failure.wrong(words) : (Failure) error;
  }

  public @Nullable String notice() {
    return (String) model.get(NOTICE);
  }

  /** A new token or link, which is shown this once. */
  public @Nullable String secret() {
    return (String) model.get(SECRET);
  }

  /** The text as one value of a query string. */
  public static String escaped(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
