package rds.feed.propose;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.XMLConstants;
import org.codehaus.stax2.XMLStreamReader2;

/** Gives each name in a feed one spelling, whichever prefixes the feed uses for its namespace. */
final class FeedNames {
  private final Map<String, String> prefixes = new LinkedHashMap<>();
  private final Map<List<String>, String> elements = new HashMap<>();
  private final FreeNames free = new FreeNames(prefix -> prefix.matches("(?i)xml|xsi"));

  /** The name of the element at whose start tag the parser stands. */
  String element(XMLStreamReader2 xml) {
    return elements.computeIfAbsent(
        List.of(xml.getNamespaceURI(), xml.getLocalName()),
        any -> spelled(xml.getPrefix(), xml.getNamespaceURI(), xml.getLocalName()));
  }

  String attribute(XMLStreamReader2 xml, int index) {
    return spelled(
        xml.getAttributePrefix(index),
        xml.getAttributeNamespace(index),
        xml.getAttributeLocalName(index));
  }

  int size() {
    return elements.size() + prefixes.size();
  }

  /** The URI of each prefix. */
  Map<String, String> namespaces() {
    Map<String, String> namespaces = new LinkedHashMap<>();
    prefixes.forEach((uri, prefix) -> namespaces.put(prefix, uri));
    return namespaces;
  }

  private String spelled(String prefix, String uri, String local) {
    if (prefix.isEmpty()) {
      return local;
    }
    return uri.equals(XMLConstants.XML_NS_URI)
        ? "xml:" + local
        : prefixes.computeIfAbsent(uri, any -> free.take(prefix)) + ":" + local;
  }
}
