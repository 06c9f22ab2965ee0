package rds.feed.propose;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.codehaus.stax2.XMLStreamReader2;

/** The keys and column names that a feed declares ahead of its rows. */
final class Declarations {
  private static final int MOST = 10_000;

  private final Map<String, List<List<String>>> keys = new HashMap<>();
  private final List<String> columnNames = new ArrayList<>();
  private String table = "";
  private List<String> key = new ArrayList<>();
  private boolean primary;
  private int noted;

  /** Looks at a start tag. */
  void see(ElementKind kind, XMLStreamReader2 xml) {
    if (xml.getAttributeCount() == 0 || noted > MOST) {
      return;
    }
    String parent = kind.parentName();
    boolean inKey = parent.equals("key") || parent.equals("unique");
    switch (xml.getLocalName()) {
      // The schema of a .NET DataSet, or of an Access export
      case "key", "unique" -> primary = attribute(xml, "PrimaryKey").equals("true");
      case "element" -> table = parent.equals("schema") ? attribute(xml, "name") : table;
      case "selector" -> {
        if (inKey) {
          begin(lastName(attribute(xml, "xpath")), primary);
        }
      }
      case "index" -> {
        if (attribute(xml, "primary").equals("yes")) {
          begin(table, true);
          key.addAll(List.of(attribute(xml, "index-key").strip().split("\\s+")));
        }
      }
      // A MySQL dump
      case "table_structure" -> begin(attribute(xml, "name"), true);
      case "field" -> {
        if (inKey) {
          add(key, lastName(attribute(xml, "xpath")));
        } else if (parent.equals("table_structure") && attribute(xml, "Key").equals("PRI")) {
          add(key, attribute(xml, "Field"));
        }
      }
      // FileMaker's FMPXMLRESULT
      case "FIELD" -> {
        if (parent.equals("METADATA")) {
          add(columnNames, attribute(xml, "NAME"));
        }
      }
      default -> {}
    }
  }

  /** A table's keys, the primary one first. */
  List<List<String>> keys(String title) {
    return keys.getOrDefault(ElementKind.folded(title), List.of());
  }

  /** The name of the column with this number, from 1. */
  Optional<String> columnName(int number) {
    return columnNames.stream().skip(number - 1L).findFirst();
  }

  private void begin(String title, boolean first) {
    key = new ArrayList<>();
    List<List<String>> all =
        keys.computeIfAbsent(ElementKind.folded(title), any -> new ArrayList<>());
    all.add(first ? 0 : all.size(), key);
    noted++;
  }

  private void add(List<String> names, String name) {
    names.add(name);
    noted++;
  }

  private static String lastName(String xpath) {
    return xpath.replaceFirst(".*[/:@]", "");
  }

  private static String attribute(XMLStreamReader2 xml, String local) {
    return requireNonNullElse(xml.getAttributeValue(null, local), "");
  }
}
