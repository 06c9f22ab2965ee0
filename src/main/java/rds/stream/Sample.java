package rds.stream;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLStreamReader2;
import org.jspecify.annotations.Nullable;

/**
 * An element from the start of a feed, with all inside it, from which to guess the feed's shape.
 */
public final class Sample {
  private static final long BUDGET = 20_000_000;
  private static final int LONGEST_TEXT = 1000;

  private final String name;
  private final @Nullable Sample parent;
  private final Map<String, String> attributes = new LinkedHashMap<>();
  private final List<Sample> children = new ArrayList<>();
  private String text = "";
  private boolean whole;

  private Sample(XMLStreamReader2 xml, @Nullable Sample parent) {
    this.name = xml.getPrefixedName();
    this.parent = parent;
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      if (!XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(xml.getAttributeNamespace(i))) {
        String prefix = xml.getAttributePrefix(i);
        attributes.put(
            (prefix.isEmpty() ? "" : prefix + ":") + xml.getAttributeLocalName(i),
            cut(xml.getAttributeValue(i)));
      }
    }
  }

  /** Reads from the root's start tag, where the parser must stand, as far as memory is allowed. */
  public static Sample read(XMLStreamReader2 xml) throws XMLStreamException {
    Sample root = new Sample(xml, null);
    Sample open = root;
    for (long spent = 0; open != null && spent < BUDGET; ) {
      switch (xml.next()) {
        case XMLStreamConstants.START_ELEMENT -> {
          Sample child = new Sample(xml, open);
          open.children.add(child);
          open = child;
          spent += 3 * 100;
          spent += child.attributes.values().stream().mapToInt(value -> 100 + value.length()).sum();
        }
        case XMLStreamConstants.END_ELEMENT -> {
          open.whole = true;
          open = open.parent;
        }
        case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA -> {
          if (open.children.isEmpty()) {
            open.text = cut(open.text + xml.getText());
            spent += Math.min(xml.getTextLength(), LONGEST_TEXT);
          }
        }
        default -> {}
      }
    }
    return root;
  }

  private static String cut(String text) {
    return text.substring(0, Math.min(text.length(), LONGEST_TEXT));
  }

  public String name() {
    return name;
  }

  public @Nullable Sample parent() {
    return parent;
  }

  public Map<String, String> attributes() {
    return attributes;
  }

  public List<Sample> children() {
    return children;
  }

  /** The start of its text, if it holds no elements. */
  public String text() {
    return children.isEmpty() ? text : "";
  }

  /** Whether the sample reaches its end tag. */
  public boolean isWhole() {
    return whole;
  }
}
