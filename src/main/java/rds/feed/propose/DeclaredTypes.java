package rds.feed.propose;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.XMLConstants;
import org.codehaus.stax2.XMLStreamReader2;

/**
 * The types that a feed declares for its columns. Today's values do not show them: a postcode of
 * 12345 may be 01234 tomorrow, and a price of 3 may be 3.5.
 */
final class DeclaredTypes {
  private static final int MOST = 10_000;

  private record Column(String name, DeclaredType type) {}

  /** By their folded names: the columns of each table in a schema, or in a dump's structure. */
  private final Map<String, Map<String, Column>> tables = new HashMap<>();

  /** The name that each open declaration gives. */
  private final Map<ElementKind, String> declaring = new HashMap<>();

  /** FileMaker's, by their names and by their numbers. */
  private final Map<String, DeclaredType> fields = new HashMap<>();

  private int numbered;
  private int noted;

  /** Looks at a start tag. */
  void see(ElementKind kind, XMLStreamReader2 xml) {
    if (xml.getAttributeCount() == 0 || noted > MOST) {
      return;
    }
    if (xml.getNamespaceURI().equals(XMLConstants.W3C_XML_SCHEMA_NS_URI)) {
      seeSchema(kind, xml);
      return;
    }
    switch (kind.local()) {
      case "table_structure" -> declaring.put(kind, attribute(xml, "name"));
      case "field" -> add(kind, attribute(xml, "Field"), attribute(xml, "Type"));
      case "field-definition" -> addField(attribute(xml, "name"), attribute(xml, "result"));
      case "FIELD" -> {
        if (kind.parentName().equals("METADATA")) {
          addField(Integer.toString(++numbered), attribute(xml, "TYPE"));
        }
      }
      default -> {}
    }
  }

  private void seeSchema(ElementKind kind, XMLStreamReader2 xml) {
    switch (kind.local()) {
      case "element", "attribute" -> {
        String name = (kind.local().equals("attribute") ? "@" : "") + attribute(xml, "name");
        declaring.put(kind, name);
        add(kind, name, attribute(xml, "type"));
      }
      case "restriction" -> {
        if (kind.parentName().equals("simpleType")) {
          owner(kind)
              .ifPresent(
                  column ->
                      add(column, requireNonNull(declaring.get(column)), attribute(xml, "base")));
        }
      }
      default -> {}
    }
  }

  /** The type of an element's own text. */
  DeclaredType of(ElementKind kind) {
    if (!kind.declared.isEmpty()) {
      // A sheet's column of numbers has a text for its heading.
      return kind.declared.contains(DeclaredType.FRACTION)
          ? DeclaredType.FRACTION
          : kind.declared.contains(DeclaredType.OTHER) ? DeclaredType.OTHER : DeclaredType.TEXT;
    }
    ElementKind parent = requireNonNull(kind.parent);
    if (Conventions.isProperties(parent)) {
      // OData names every type but that of a text.
      return parent.all().anyMatch(other -> !other.declared.isEmpty())
          ? DeclaredType.TEXT
          : DeclaredType.OTHER;
    }
    if (Conventions.isWrapper(kind)) {
      return fields.getOrDefault(parent.label.text(), DeclaredType.OTHER);
    }
    return kind.isLabelled() && parent.parent != null
        ? of(parent.parent.label.text(), kind.label.text())
        : of(parent.local(), kind.local());
  }

  /** An attribute's name starts with {@code @}. */
  DeclaredType of(String table, String name) {
    Column column = columns(table).get(ElementKind.folded(name));
    return column == null ? DeclaredType.OTHER : column.type();
  }

  /** The declared children that no row has today. A DataSet leaves out each NULL. */
  List<String> unseen(ElementKind rows) {
    Map<String, Column> unseen = new LinkedHashMap<>(columns(rows.local()));
    rows.children().forEach(child -> unseen.remove(ElementKind.folded(child.local())));
    return unseen.values().stream()
        .map(Column::name)
        .filter(name -> name.matches("\\p{L}[\\p{L}\\w]*"))
        .toList();
  }

  private Map<String, Column> columns(String table) {
    return tables.getOrDefault(ElementKind.folded(table), Map.of());
  }

  private void add(ElementKind declaration, String name, String type) {
    if (!name.isEmpty() && !type.isEmpty()) {
      owner(declaration)
          .map(declaring::get)
          .ifPresent(
              table -> {
                noted++;
                tables
                    .computeIfAbsent(ElementKind.folded(table), any -> new LinkedHashMap<>())
                    .put(ElementKind.folded(name), new Column(name, DeclaredType.named(type)));
              });
    }
  }

  private void addField(String label, String type) {
    noted++;
    fields.put(label, DeclaredType.named(type));
  }

  /** The nearest declaration around this one. */
  private Optional<ElementKind> owner(ElementKind kind) {
    return requireNonNull(kind.parent).lineage().stream()
        .filter(declaring::containsKey)
        .reduce((outer, inner) -> inner);
  }

  private static String attribute(XMLStreamReader2 xml, String local) {
    return requireNonNullElse(xml.getAttributeValue(null, local), "");
  }
}
