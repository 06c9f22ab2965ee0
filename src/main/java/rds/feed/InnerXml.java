package rds.feed;

import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLStreamReader2;

/** Writes out again what stands inside elements whose markup is their value. They may nest. */
final class InnerXml {
  private static final String XHTML = "http://www.w3.org/1999/xhtml";

  private final StringBuilder written = new StringBuilder();
  private int open;
  private boolean selfClosed;

  boolean isOpen() {
    return open > 0;
  }

  int length() {
    return written.length();
  }

  /** Starts on the inside of an element, and gives the place to finish with. */
  int begin() {
    open++;
    return written.length();
  }

  String finish(int from) {
    String markup = written.substring(from);
    if (--open == 0) {
      written.setLength(0);
    }
    return markup;
  }

  void startTag(XMLStreamReader2 xml) throws XMLStreamException {
    written.append('<').append(name(xml));
    for (int i = 0; i < xml.getNamespaceCount(); i++) {
      String prefix = xml.getNamespacePrefix(i);
      if (!XHTML.equals(xml.getNamespaceURI(i))) {
        attribute(prefix.isEmpty() ? "xmlns" : "xmlns:" + prefix, xml.getNamespaceURI(i));
      }
    }
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      attribute(NameTable.attributeName(xml, i), xml.getAttributeValue(i));
    }
    selfClosed = xml.isEmptyElement();
    written.append(selfClosed ? "/>" : ">");
  }

  void text(String text) {
    written.append(escape(text));
  }

  void endTag(XMLStreamReader2 xml) {
    if (!selfClosed) {
      written.append("</").append(name(xml)).append('>');
    }
    selfClosed = false;
  }

  /** Atom wraps inline XHTML in one div, which is no part of it. */
  static String unwrap(String xhtml) {
    String wrapped = xhtml.strip();
    if (wrapped.equals("<div/>")) {
      return "";
    }
    return wrapped.startsWith("<div>") && wrapped.endsWith("</div>")
        ? wrapped.substring("<div>".length(), wrapped.length() - "</div>".length())
        : xhtml;
  }

  private void attribute(String name, String value) {
    written.append(' ').append(name).append("=\"");
    written.append(escape(value).replace("\"", "&quot;")).append('"');
  }

  /** XHTML loses its prefix, so that it can be used as HTML. */
  private static String name(XMLStreamReader2 xml) {
    return XHTML.equals(xml.getNamespaceURI()) ? xml.getLocalName() : xml.getPrefixedName();
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
