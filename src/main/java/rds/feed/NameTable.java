package rds.feed;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.codehaus.stax2.XMLStreamReader2;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Limit;
import rds.protocol.XmlNames;

/** The names that a task's paths mention, and which of them each name in a feed is. */
final class NameTable {
  /** A mentioned name, whatever its letter case and escapes. */
  static final class Symbol {
    final int id;

    /** As the task writes it, with its colon. */
    private final String prefix;

    /** Whether a field's path passes through it, so it matters inside a row. */
    boolean inRows;

    /** Whether a path reaches it from a row's ancestor, so it matters anywhere. */
    boolean aroundRows;

    /** Whether a path asks for the position of such elements. */
    boolean counted;

    /** Whether a path asks for the markup inside such elements. */
    boolean markup;

    /** Whether a row path ends in it. */
    boolean isRow;

    private Symbol(int id, String prefix) {
      this.id = id;
      this.prefix = prefix;
    }
  }

  /** A name in the feed, in one namespace. */
  static final class SeenName {
    Symbol symbol;

    /** The name with the task's prefix in place of the feed's. */
    String spelled;

    private final String written;
    private final String uri;
    private final boolean attribute;

    private SeenName(String written, String uri, boolean attribute, Symbol symbol) {
      this.written = written;
      this.spelled = written;
      this.uri = uri;
      this.attribute = attribute;
      this.symbol = symbol;
    }
  }

  /** Stands for every name that no path mentions. */
  final Symbol other = new Symbol(0, "");

  private final Map<String, Symbol> mentioned = new HashMap<>();
  private final Map<String, List<Symbol>> byLocalName = new HashMap<>();
  private final Set<String> usedPrefixes = new HashSet<>();
  private final Prefixes prefixes;

  /** The last name met with each spelling, which is nearly always the next one too. */
  private final Map<String, SeenName> elements = new HashMap<>();

  private final Map<String, SeenName> attributes = new HashMap<>();
  private final Map<List<Object>, SeenName> all = new HashMap<>();

  /** By namespace, the names that would match if a prefix were found to stand for it. */
  private final Map<String, List<SeenName>> unmatched = new HashMap<>();

  private long namesSeen;

  NameTable(Map<String, String> namespaces) {
    prefixes = new Prefixes(namespaces, name -> mentioned.containsKey(fold(name)));
  }

  Symbol mention(String name) {
    return mentioned.computeIfAbsent(
        fold(name),
        unused -> {
          Symbol symbol = new Symbol(size(), name.substring(0, name.indexOf(':') + 1));
          byLocalName.computeIfAbsent(fold(local(name)), any -> new ArrayList<>()).add(symbol);
          usedPrefixes.add(prefix(name));
          return symbol;
        });
  }

  int size() {
    return mentioned.size() + 1;
  }

  void begin(FeedPage page) {
    prefixes.begin(page);
  }

  /** The name of the element at whose start tag the parser stands. */
  SeenName element(XMLStreamReader2 xml) {
    for (int i = xml.getNamespaceCount() - 1; i >= 0; i--) {
      String prefix = xml.getNamespacePrefix(i).toLowerCase(Locale.ROOT);
      // A default namespace further in may be another vocabulary's, such as XHTML.
      if (usedPrefixes.contains(prefix) && (!prefix.isEmpty() || xml.getDepth() == 1)) {
        learn(prefix, xml.getNamespaceURI(i));
      }
    }
    return see(elements, xml.getPrefixedName(), xml.getNamespaceURI(), false);
  }

  SeenName attribute(XMLStreamReader2 xml, int index) {
    return see(attributes, attributeName(xml, index), xml.getAttributeNamespace(index), true);
  }

  static String attributeName(XMLStreamReader2 xml, int index) {
    String prefix = xml.getAttributePrefix(index);
    String local = xml.getAttributeLocalName(index);
    return prefix.isEmpty() ? local : prefix + ":" + local;
  }

  Set<String> seen() {
    return Stream.concat(elements.keySet().stream(), attributes.keySet().stream()).collect(toSet());
  }

  private SeenName see(Map<String, SeenName> last, String written, String uri, boolean attribute) {
    SeenName name = last.get(written);
    if (name == null || !name.uri.equals(uri)) {
      name =
          all.computeIfAbsent(
              List.of(written, uri, attribute), any -> resolve(written, uri, attribute));
      last.put(written, name);
    }
    return name;
  }

  private SeenName resolve(String written, String uri, boolean attribute) {
    countName(written.length() + uri.length());
    Symbol same = mentioned.get(fold(written));
    if (same != null && prefixes.allows(prefix(written), uri)) {
      if (!attribute) {
        learn(prefix(written), uri);
      }
      return new SeenName(written, uri, attribute, same);
    }
    SeenName name = new SeenName(written, uri, attribute, other);
    if (!uri.isEmpty() && byLocalName.containsKey(fold(local(written))) && match(name) == null) {
      unmatched.computeIfAbsent(uri, any -> new ArrayList<>()).add(name);
    }
    return name;
  }

  /** Makes the name the mentioned one with its namespace and local name, if there is one. */
  private @Nullable Symbol match(SeenName name) {
    for (Symbol symbol : byLocalName.getOrDefault(fold(local(name.written)), List.of())) {
      // An attribute with no prefix is in no namespace.
      if (!(name.attribute && symbol.prefix.isEmpty())
          && prefixes.standsFor(prefix(symbol.prefix), name.uri)) {
        name.symbol = symbol;
        name.spelled = symbol.prefix + local(name.written);
        return symbol;
      }
    }
    return null;
  }

  private void learn(String prefix, String uri) {
    if (!prefixes.learn(prefix, uri)) {
      return;
    }
    countName(uri.length());
    for (SeenName name : unmatched.getOrDefault(uri, List.of())) {
      Symbol symbol = name.symbol == other ? match(name) : null;
      if (symbol != null && symbol.isRow) {
        throw Failure.failed(
            ("The feed gives one prefix several namespaces, so its earlier <%s> may be a row. Use a"
                    + " prefix of your own in the paths, and declare it: <Task xmlns:my=\"%s\">.")
                .formatted(name.written, uri));
      }
    }
  }

  /** A long name counts as several. */
  private void countName(int length) {
    namesSeen += 1 + length / 100;
    if (namesSeen > Limit.NAMES.value()) {
      throw Failure.failed("The feed has more different names than " + Limit.NAMES.describe());
    }
  }

  private static String prefix(String name) {
    return name.substring(0, Math.max(name.indexOf(':'), 0)).toLowerCase(Locale.ROOT);
  }

  private static String local(String name) {
    return name.substring(name.indexOf(':') + 1);
  }

  private static String fold(String name) {
    return XmlNames.unescape(name).toLowerCase(Locale.ROOT);
  }
}
