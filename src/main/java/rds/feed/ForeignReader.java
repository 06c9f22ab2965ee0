package rds.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLStreamReader2;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Limit;
import rds.Names;
import rds.feed.NameTable.Word;
import rds.protocol.RowSink;
import rds.task.NodePath;

/**
 * Reads documents of someone else's XML into sinks, in one pass. It holds only the open elements,
 * and those of their nodes that a path may ask for.
 */
public final class ForeignReader {
  private final NameTable words;
  private final List<RowMatcher> matchers = new ArrayList<>();
  private final @Nullable NextLink nextLink;
  private final long heaviest = Limit.VALUE_BYTES.value();
  private final ElementText text = new ElementText();
  private final InnerXml inner = new InnerXml();
  private Element current;
  private Element root;
  private String rootName = "";
  private boolean workbook;
  private boolean hex;

  /** The sinks' row aliases and aliases are paths. */
  public ForeignReader(List<? extends RowSink> sinks, FeedLayout layout) {
    words = new NameTable(layout.namespaces());
    current = new Element(words.other, "", null);
    root = current;
    for (RowSink sink : sinks) {
      matchers.add(new RowMatcher(words, NodePath.of(sink.rowAlias()), sink, layout));
    }
    nextLink = layout.nextPage() == null ? null : new NextLink(words, layout.nextPage());
    if (nextLink != null) {
      nextLink.matcher(words).ifPresent(matchers::add);
    }
  }

  public ForeignReader read(FeedPage page) {
    words.begin(page);
    page.read(in -> read(in.xml()));
    return this;
  }

  private ForeignReader read(XMLStreamReader2 xml) throws XMLStreamException {
    current = new Element(words.other, "", null);
    rootName = xml.getLocalName();
    workbook = Markers.isWorkbook(xml);
    start(xml);
    root = current;
    for (int event = xml.next(); event != XMLStreamConstants.END_DOCUMENT; event = xml.next()) {
      switch (event) {
        case XMLStreamConstants.START_ELEMENT -> start(xml);
        case XMLStreamConstants.END_ELEMENT -> end(xml);
        case XMLStreamConstants.CHARACTERS -> text(xml, false);
        case XMLStreamConstants.CDATA -> text(xml, true);
        default -> {}
      }
    }
    return this;
  }

  /** The local name of the last page's root element. */
  public String root() {
    return rootName;
  }

  /** Whether a root of this name is an error's, where no rows are found in it. */
  public static boolean isErrorPage(String root) {
    return root.matches("(?i)html|errors?|fault|exception");
  }

  /** How many rows the sink at this index got. */
  public long rows(int sink) {
    return matchers.get(sink).rows();
  }

  /** The aliases of the sink at this index that no row had. */
  public List<String> unmet(int sink) {
    return matchers.get(sink).unmet();
  }

  /** A sentence that names what the feed has that is most like a path's last name. */
  public String hint(String written) {
    NodePath path = NodePath.of(written);
    String last =
        path.steps().isEmpty() ? written : path.steps().get(path.steps().size() - 1).name();
    String name = requireNonNullElse(path.attribute(), last);
    if (words.seen().stream().anyMatch(name::equalsIgnoreCase)) {
      return " The feed has \"" + name + "\", but not at that path.";
    }
    List<String> prefixed =
        words.seen().stream().filter(other -> other.endsWith(":" + name)).toList();
    return Names.hint(name, prefixed.isEmpty() ? words.seen() : prefixed);
  }

  public Optional<String> nextLink() {
    return nextLink == null ? Optional.empty() : nextLink.link(root);
  }

  private void start(XMLStreamReader2 xml) throws XMLStreamException {
    Element parent = current;
    NameTable.SeenName name = words.element(xml);
    Word word = name.word;
    Element element = new Element(word, name.spelled, parent);
    parent.hasElements = true;
    text.clear();
    hex = false;
    for (int i = xml.getAttributeCount() - 1; i >= 0; i--) {
      attribute(xml, i, element);
    }
    if (workbook && (xml.getLocalName().equals("Cell") || xml.getLocalName().equals("Row"))) {
      element.indexed = true;
      element.position = Markers.index(xml, parent.covered);
      parent.covered = Markers.covered(xml, element.position);
    } else if (word.counted) {
      element.position = parent.count(word, words.size());
    }
    if (word.aroundRows && parent.sealed) {
      throw Failure.failed(
          ("<%s> on line %d comes after too many rows that need it. Remove the path that reaches it"
                  + " with ../, or ask the feed's owner to put it before the rows.")
              .formatted(element.name, xml.getLocation().getLineNumber()));
    }
    if (word.aroundRows || (word.inRows && parent.wanted)) {
      parent.keep(element, words.size());
      element.wanted = true;
    }
    for (int i = 0; i < word.rowOf.size() && !element.wanted; i++) {
      element.wanted = word.rowOf.get(i).matches(element, false);
    }
    if (inner.isOpen()) {
      inner.startTag(xml);
      weighMarkup(parent);
    }
    if (element.wanted && (word.markup || element.xhtml)) {
      element.markupFrom = inner.begin();
    }
    current = element;
  }

  private void attribute(XMLStreamReader2 xml, int index, Element element) {
    String local = xml.getAttributeLocalName(index);
    if (local.equals("type")) {
      String value = xml.getAttributeValue(index);
      element.xhtml |= Markers.isXhtml(local, value);
      hex |=
          xml.getAttributeNamespace(index).equals(Markers.XSI)
              && value.strip().endsWith("hexBinary");
    } else if (Markers.isNull(xml, index)) {
      element.text = null;
    }
    NameTable.SeenName name = words.attribute(xml, index);
    if (name.word != words.other) {
      element.addAttribute(name.word, name.spelled, xml.getAttributeValue(index));
    }
  }

  private void text(XMLStreamReader2 xml, boolean cdata) {
    Element element = current;
    if (inner.isOpen()) {
      inner.text(xml.getText());
      weighMarkup(element);
    }
    if (workbook && element.blank && !xml.isWhiteSpace()) {
      for (Element around = element; around != null && around.blank; around = around.parent) {
        around.blank = false;
      }
    }
    if (!element.wanted || element.hasElements || element.text == null) {
      return;
    }
    String piece = xml.getText();
    if (text.isEmpty()) {
      element.weight += piece.length();
    } else {
      weigh(element, Element.OVERHEAD + piece.getBytes(UTF_8).length);
    }
    text.add(piece, cdata);
  }

  private void end(XMLStreamReader2 xml) {
    Element element = current;
    current = requireNonNull(element.parent);
    if (!text.isEmpty()) {
      element.text = text.join();
      text.clear();
    }
    if (element.markupFrom >= 0) {
      String markup = inner.finish(element.markupFrom);
      element.markup = element.xhtml ? InnerXml.unwrap(markup) : markup;
      weigh(element, markup.length());
    }
    if (inner.isOpen()) {
      inner.endTag(xml);
    }
    if (hex && element.text != null) {
      element.text = base64(element.name, element.text);
      hex = false;
    }
    if (element.kept) {
      weigh(current, element.weight);
    }
    List<RowMatcher> takers = element.word.rowOf;
    for (int i = 0; i < takers.size(); i++) {
      if (takers.get(i).matches(element, false)) {
        takers.get(i).offer(element);
      }
    }
    if (element.hasElements || !takers.isEmpty()) {
      for (int i = 0; i < matchers.size(); i++) {
        matchers.get(i).ended(element.depth);
      }
    }
  }

  private void weigh(Element element, long more) {
    element.weight += more;
    if (element.weight > heaviest) {
      throw tooHeavy(element);
    }
  }

  private void weighMarkup(Element element) {
    if (inner.length() > heaviest) {
      throw tooHeavy(element);
    }
  }

  private static Failure tooHeavy(Element element) {
    return Failure.failed(
        "One <" + element.name + "> holds more than " + Limit.VALUE_BYTES.describe());
  }

  /** Bytes travel as base64, and hex digits would pass for that. */
  private static String base64(String element, String hexDigits) {
    try {
      return Base64.getEncoder().encodeToString(HexFormat.of().parseHex(hexDigits.strip()));
    } catch (IllegalArgumentException e) {
      throw Failure.failed("One <" + element + "> is marked as hexBinary, but holds other text.");
    }
  }
}
