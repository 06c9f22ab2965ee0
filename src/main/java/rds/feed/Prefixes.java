package rds.feed;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import javax.xml.stream.XMLStreamConstants;
import org.codehaus.stax2.XMLStreamReader2;

/**
 * The namespaces that the prefixes in a task's paths stand for: the one that the task declares, or
 * else those that the feed gives that prefix. Prefixes are in lower case, and "" is no prefix.
 */
final class Prefixes {
  private final Map<String, String> declared = new HashMap<>();
  private final Map<String, Set<String>> learned = new HashMap<>();
  private final Predicate<String> isMentioned;
  private FeedPage page = reading -> {};

  Prefixes(Map<String, String> declared, Predicate<String> isMentioned) {
    declared.forEach((prefix, uri) -> this.declared.put(prefix.toLowerCase(Locale.ROOT), uri));
    this.isMentioned = isMentioned;
  }

  void begin(FeedPage next) {
    page = next;
  }

  /** Whether the feed's prefix may be the task's, which it is not if the task declares another. */
  boolean allows(String prefix, String uri) {
    return declared.getOrDefault(prefix, uri).equals(uri);
  }

  /** Notes that the feed gives a prefix this namespace. True if that is news. */
  boolean learn(String prefix, String uri) {
    return !declared.containsKey(prefix)
        && learned.computeIfAbsent(prefix, any -> new HashSet<>()).add(uri);
  }

  boolean standsFor(String prefix, String uri) {
    if (declared.containsKey(prefix)) {
      return allows(prefix, uri);
    }
    return learned.computeIfAbsent(prefix, this::lookAhead).contains(uri);
  }

  /** A feed may use another prefix for a namespace before it uses the task's. */
  private Set<String> lookAhead(String prefix) {
    Set<String> found = new HashSet<>();
    page.read(
        in -> {
          for (XMLStreamReader2 xml = in.xml(); found.isEmpty() && xml.hasNext(); xml.next()) {
            if (xml.getEventType() == XMLStreamConstants.START_ELEMENT) {
              find(prefix, xml, found);
            }
          }
          return found;
        });
    return found;
  }

  private void find(String prefix, XMLStreamReader2 xml, Set<String> found) {
    if (prefix.isEmpty()) {
      if (xml.getPrefix().isEmpty() && isMentioned.test(xml.getLocalName())) {
        found.add(xml.getNamespaceURI());
      }
      return;
    }
    for (int i = 0; i < xml.getNamespaceCount(); i++) {
      if (prefix.equalsIgnoreCase(xml.getNamespacePrefix(i))) {
        found.add(xml.getNamespaceURI(i));
      }
    }
  }
}
