package rds.manage.folder;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Words;
import rds.database.Address;
import rds.site.store.NameRules;
import rds.site.store.Setting;
import rds.site.tasks.Document;

/**
 * One thing that a site has, in the form that a folder and a store share, so that one comparison
 * and one writer serve every kind.
 *
 * @param values the texts of its elements in site.xml, with secrets in clear
 */
record SiteEntry(Kind kind, Map<String, List<String>> values) {
  /** Holds a document's text, which lies in a file of its own. */
  static final String XML = "XML";

  /** Each may need those before it. */
  enum Kind {
    SETTING(null),
    DATABASE(null),
    REMOTE(null),
    ACCOUNT(null),
    CONTENT(Document.Kind.CONTENT),
    RESPONSE(Document.Kind.RESPONSE),
    REQUEST(Document.Kind.REQUEST);

    final Document.@Nullable Kind document;

    Kind(Document.@Nullable Kind document) {
      this.document = document;
    }

    String element() {
      return Words.heading(Words.lower(this));
    }

    /** The element that tells one entry from another. */
    String key() {
      return this == REMOTE ? "URL" : "Name";
    }
  }

  SiteEntry(Kind kind) {
    this(kind, Map.of());
  }

  SiteEntry with(String element, @Nullable String text) {
    return withAll(element, text == null ? List.of() : List.of(text));
  }

  SiteEntry with(String element, boolean on) {
    return with(element, on ? "true" : null);
  }

  SiteEntry withAll(String element, List<String> texts) {
    Map<String, List<String>> more = new LinkedHashMap<>(values);
    more.compute(element, (same, old) -> texts.isEmpty() ? null : texts);
    return new SiteEntry(kind, more);
  }

  List<String> all(String element) {
    return values.getOrDefault(element, List.of());
  }

  @Nullable String get(String element) {
    return all(element).stream().findFirst().orElse(null);
  }

  String need(String element) {
    if (all(element).isEmpty()) {
      throw Failure.wrong("<%s> needs its <%s>.".formatted(kind.element(), element));
    }
    return all(element).get(0);
  }

  boolean flag(String element) {
    return "true".equals(get(element));
  }

  String name() {
    return need(kind.key());
  }

  String id() {
    return kind + " " + (kind == Kind.REMOTE ? name() : NameRules.folded(name()));
  }

  String title() {
    return (kind.document == null ? Words.lower(kind) : kind.document.noun())
        + " \"%s\"".formatted(name());
  }

  Document.Kind documentKind() {
    return requireNonNull(kind.document);
  }

  boolean isSecret(String element) {
    return switch (kind) {
      case SETTING -> element.equals("Value") && Setting.named(name()).secret();
      case DATABASE ->
          element.equals("Password")
              || (element.equals("URL") && new Address(need("URL"), null, null).holdsSecret());
      default -> Set.of("Secret", "Token").contains(element);
    };
  }
}
