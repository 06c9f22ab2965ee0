package rds.feed.propose;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLStreamReader2;
import rds.Failure;
import rds.Limit;
import rds.feed.FeedPage;
import rds.feed.Markers;
import rds.feed.propose.ElementKind.Label;

/** The shape of a whole feed: its kinds of element. Its size does not grow with the rows. */
public final class Outline {
  private static final int MOST_LABELS = 1000;
  private static final Pattern NEXT = Pattern.compile("(?i)next[-_]?(page|link|url)?");
  private static final Pattern LINK = Pattern.compile("[/?.]");
  private static final Pattern LABEL = Pattern.compile("[^'\\p{Cc}]{1,200}|[^\"\\p{Cc}]{1,200}");

  final ElementKind document = new ElementKind("", Label.NONE, null);
  final FeedNames names = new FeedNames();
  final Declarations declarations = new Declarations();
  final DeclaredTypes types = new DeclaredTypes();
  private final Map<ElementKind, SheetHeadings> sheets = new HashMap<>();

  /** By their parent, the ends of paths to what look like links to a next page. */
  private final Map<ElementKind, String> nextLinks = new LinkedHashMap<>();

  /** The paths of elements whose labels have proved useless, and are ignored in the next pass. */
  private final Set<String> unlabelled;

  private ElementKind open = document;
  private int lastCell;
  private int sheetCount;
  private long size;

  private Outline(Set<String> unlabelled) {
    this.unlabelled = unlabelled;
  }

  public static Outline of(List<FeedPage> pages) {
    Set<String> unlabelled = new HashSet<>();
    while (true) {
      Outline outline = new Outline(unlabelled);
      pages.forEach(page -> page.read(in -> outline.read(in.xml())));
      List<String> mislabelled =
          outline.document.all().filter(Outline::isMislabelled).map(Outline::plainPath).toList();
      if (!unlabelled.addAll(mislabelled)) {
        return outline;
      }
    }
  }

  ElementKind root() {
    return document.children().iterator().next();
  }

  SheetHeadings headings(ElementKind rows) {
    return sheets.getOrDefault(rows, new SheetHeadings());
  }

  /** The path of a link to the next page, which stands outside all records. */
  Optional<String> nextPage() {
    return nextLinks.entrySet().stream()
        .filter(link -> link.getKey().lineage().stream().noneMatch(Outline::isRepeated))
        .map(link -> link.getKey().path() + "/" + link.getValue())
        .findFirst();
  }

  /** What a table of these records is called: the name of its sheet or table, if it has one. */
  String title(ElementKind rows) {
    ElementKind named = rows;
    while (!named.isLabelled() && named.parent != null && !isRepeated(named.parent)) {
      named = named.parent;
    }
    return named.isLabelled() ? labelOf(named) : rows.local();
  }

  /** What a labelled kind is called: a cell after its column, and a link after its relation. */
  String labelOf(ElementKind kind) {
    String label = kind.label.text();
    ElementKind parent = requireNonNull(kind.parent);
    if (Conventions.isCell(parent, kind.local())) {
      return headings(parent)
          .of(label)
          .or(() -> declarations.columnName(Integer.parseInt(label)))
          .orElse("column_" + label);
    }
    return kind.local().equals("link") ? label.replaceFirst(".*/(?=.)", "") : label;
  }

  /** The shortest path of at least so many steps that selects this kind and no other. */
  String shortestPath(ElementKind kind, int least) {
    List<ElementKind> lineage = kind.lineage();
    // What stands in XHTML is not in the outline, and might match.
    boolean known = document.all().noneMatch(each -> each.hasXhtml);
    for (int from = lineage.size() - least; known && from >= 0; from--) {
      List<ElementKind> steps = lineage.subList(from, lineage.size());
      if (document.all().filter(other -> mayEndIn(other, steps)).count() == 1) {
        return ElementKind.path(steps, ElementKind::step);
      }
    }
    return kind.path();
  }

  private static boolean mayEndIn(ElementKind kind, List<ElementKind> steps) {
    ElementKind step = steps.get(steps.size() - 1);
    return kind.parent != null
        && ElementKind.folded(kind.name).equals(ElementKind.folded(step.name))
        && (!kind.isLabelled() || !step.isLabelled() || kind.label.equals(step.label))
        && (steps.size() == 1 || mayEndIn(kind.parent, steps.subList(0, steps.size() - 1)));
  }

  static boolean isRepeated(ElementKind kind) {
    return kind.repeats() || Conventions.isRecord(kind);
  }

  /**
   * A label names a column only if all siblings of that name have one, they are few, and lie in a
   * row.
   */
  private static boolean isMislabelled(ElementKind kind) {
    if (!kind.label.predicate().startsWith("[@")) {
      return false;
    }
    ElementKind parent = requireNonNull(kind.parent);
    return parent.children().size() > MOST_LABELS
        || parent.children().stream()
            .anyMatch(other -> !other.isLabelled() && other.name.equalsIgnoreCase(kind.name))
        || (Conventions.isNamedValue(kind.local())
            && parent.lineage().stream().noneMatch(Outline::isRepeated));
  }

  private static String plainPath(ElementKind kind) {
    return ElementKind.path(kind.lineage(), each -> ElementKind.folded(each.name));
  }

  private Outline read(XMLStreamReader2 xml) throws XMLStreamException {
    document.open();
    sheetCount = 0;
    for (int event = xml.getEventType(); xml.hasNext(); event = xml.next()) {
      switch (event) {
        case XMLStreamConstants.START_ELEMENT -> start(xml);
        case XMLStreamConstants.END_ELEMENT -> open = requireNonNull(open.parent);
        case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA -> text(xml);
        default -> {}
      }
    }
    return this;
  }

  private void start(XMLStreamReader2 xml) throws XMLStreamException {
    String name = names.element(xml);
    ElementKind kind = open.child(name, label(xml, name));
    size += kind.count() == 1 ? 1 : 0;
    boolean xhtml = false;
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      String local = xml.getAttributeLocalName(i);
      String value = xml.getAttributeValue(i);
      String attribute = names.attribute(xml, i);
      if (Markers.isType(xml, i)) {
        kind.declared.add(DeclaredType.named(value));
      }
      xhtml |= Markers.isXhtml(local, value);
      if (!Markers.isMarker(xml, i) && !kind.label.predicate().startsWith("[@" + attribute + "=")) {
        size += kind.attributes.add(attribute) ? 1 : 0;
      }
      if (local.equals("rel") && value.equals("next") && xml.getLocalName().equals("link")) {
        nextLinks.putIfAbsent(open, name + "[@rel='next']/@href");
      } else if (isNextLink(local, value)) {
        nextLinks.putIfAbsent(kind, "@" + attribute);
      }
    }
    if (size + names.size() > Limit.NAMES.value()) {
      throw Failure.failed("The feed has more different paths than " + Limit.NAMES.describe());
    }
    declarations.see(kind, xml);
    types.see(kind, xml);
    if (xml.getLocalName().equalsIgnoreCase("row")) {
      lastCell = 0;
    }
    if (xhtml) {
      kind.hasXhtml = true;
      xml.skipElement();
    } else {
      open = kind;
    }
  }

  private Label label(XMLStreamReader2 xml, String name) {
    if (Conventions.isCell(open, xml.getLocalName())) {
      int column = Markers.index(xml, lastCell);
      lastCell = Markers.covered(xml, column);
      return new Label("[" + column + "]", Integer.toString(column));
    }
    if (Conventions.isSheet(open, xml.getLocalName())) {
      // Sheets never share a table, so one whose name no path can spell is known by its place.
      Label named = labelByAttribute(xml, name);
      sheetCount++;
      return named.equals(Label.NONE)
          ? new Label("[" + sheetCount + "]", "sheet_" + sheetCount)
          : named;
    }
    return labelByAttribute(xml, name);
  }

  private Label labelByAttribute(XMLStreamReader2 xml, String name) {
    if (xml.getAttributeCount() == 0 || open.children().size() > MOST_LABELS) {
      return Label.NONE;
    }
    String attribute = Conventions.labelAttribute(xml.getLocalName()).orElse("");
    for (int i = 0; i < xml.getAttributeCount(); i++) {
      if (xml.getAttributeLocalName(i).equals(attribute) && !isUnlabelled(name)) {
        String text = xml.getAttributeValue(i).strip();
        if (LABEL.matcher(text).matches()) {
          String quote = text.contains("'") ? "\"" : "'";
          return new Label(
              "[@%s=%s]".formatted(names.attribute(xml, i), quote + text + quote), text);
        }
      }
    }
    return Label.NONE;
  }

  private boolean isUnlabelled(String child) {
    return unlabelled.contains(plainPath(new ElementKind(child, Label.NONE, open)));
  }

  private void text(XMLStreamReader2 xml) {
    if (xml.isWhiteSpace() || open.parent == null) {
      return;
    }
    open.hasText = true;
    if (open.name.regionMatches(true, open.name.indexOf(':') + 1, "next", 0, 4)
        && isNextLink(open.local(), xml.getText())) {
      nextLinks.putIfAbsent(open.parent, open.name);
    }
    for (ElementKind cell = open; cell.parent != null; cell = cell.parent) {
      if (cell.isLabelled() && Conventions.isSheetRow(cell.parent)) {
        sheets
            .computeIfAbsent(cell.parent, any -> new SheetHeadings())
            .add(cell.parent.count(), cell.label.text(), xml.getText());
      }
    }
  }

  private static boolean isNextLink(String name, String value) {
    return NEXT.matcher(name).matches() && LINK.matcher(value).find();
  }
}
