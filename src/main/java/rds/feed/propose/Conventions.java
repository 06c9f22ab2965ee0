package rds.feed.propose;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What well-known kinds of XML mean by their names. Elements are written as parent/child. */
final class Conventions {
  /** Records even where a feed has only one: RSS, Atom, FileMaker, Excel, MySQL dumps and GPX. */
  private static final Set<String> RECORDS =
      Set.of(
          "channel/item",
          "RDF/item",
          "feed/entry",
          "resultset/record",
          "relatedset/record",
          "RESULTSET/ROW",
          "Table/Row",
          "table_data/row",
          "gpx/wpt",
          "gpx/trk",
          "gpx/rte",
          "trkseg/trkpt",
          "rte/rtept");

  /** Parts that describe the rows, or hold their old values. */
  private static final Pattern DESCRIPTION =
      Pattern.compile(
          "Envelope/Header|diffgram/(before|errors)|database/table_structure|fmresultset/metadata"
              + "|FMPXMLRESULT/METADATA|(Workbook|Worksheet)/(Styles|Names|\\w+(Options|Properties|Settings)|ExcelWorkbook)");

  /** Elements whose {@code name} attribute is that of a column. */
  private static final Pattern NAMED_VALUE =
      Pattern.compile(
          "(?i)field|col|column|cell|property|attr|attribute|param|value"
              + "|str|int|long|float|double|bool|date|arr");

  /** The attribute by which other elements are told apart. */
  private static final Map<String, String> LABELS =
      Map.of("link", "rel", "table_data", "name", "Worksheet", "Name", "relatedset", "table");

  private static final Map<String, String> KEYS =
      Map.of("entry", "id", "item", "guid", "record", "record_id", "ROW", "RECORDID");

  private static final Pattern DATA_SET = Pattern.compile(".*DataSet|dataroot|DocumentElement");

  private Conventions() {}

  static boolean isRecord(ElementKind kind) {
    return RECORDS.contains(pair(kind)) || isDataSetRow(kind) || isListItem(kind);
  }

  /** Whether its values belong with each of the points inside it. */
  static boolean isTrack(ElementKind kind) {
    return pair(kind).equals("gpx/trk") || pair(kind).equals("gpx/rte");
  }

  static boolean isDescription(ElementKind kind) {
    return isSchema(kind)
        || DESCRIPTION.matcher(pair(kind)).matches()
        || (pair(kind).equals("Table/Column") && isInWorkbook(kind));
  }

  /** Whether it says something of a whole news feed, as its categories and authors do. */
  static boolean isFeedHeader(ElementKind kind) {
    ElementKind feed = kind.parent;
    return feed != null
        && (pair(feed).equals("RDF/channel")
            || (kind.local().matches("link|category|author|contributor|skipDays|skipHours")
                && feed.children().stream()
                    .anyMatch(other -> pair(other).matches("channel/item|feed/entry"))));
  }

  /** Whether its inside is text with markup, and not values in elements. */
  static boolean isMarkup(ElementKind kind) {
    return !kind.isLeaf() && (kind.hasText || kind.hasXhtml || pair(kind).equals("Cell/Data"));
  }

  /** Whether its name adds nothing to a column's. */
  static boolean isWrapper(ElementKind kind) {
    return (kind.local().equalsIgnoreCase("data")
            && kind.parent != null
            && kind.parent.isLabelled())
        || isProperties(kind)
        || (kind.local().equals("content")
            && kind.children().stream().anyMatch(Conventions::isProperties));
  }

  /** Whether it holds an OData entry's columns. */
  static boolean isProperties(ElementKind kind) {
    return pair(kind).equals("content/properties") || pair(kind).equals("entry/properties");
  }

  static boolean isNamedValue(String element) {
    return NAMED_VALUE.matcher(element).matches();
  }

  /** The local name of the attribute that may say what such an element is. */
  static Optional<String> labelAttribute(String element) {
    return isNamedValue(element) ? Optional.of("name") : Optional.ofNullable(LABELS.get(element));
  }

  /** Whether such a child is a column by its place alone. */
  static boolean isCell(ElementKind row, String child) {
    return child.equals("Cell")
        ? isSheetRow(row)
        : child.equals("COL") && pair(row).equals("RESULTSET/ROW");
  }

  static boolean isSheet(ElementKind parent, String child) {
    return child.equals("Worksheet") && parent.local().equals("Workbook");
  }

  static boolean isSheetRow(ElementKind kind) {
    return kind.local().equals("Row") && isInWorkbook(kind);
  }

  /** The column that the format makes a record's key. */
  static Optional<String> key(ElementKind kind) {
    return Optional.ofNullable(RECORDS.contains(pair(kind)) ? KEYS.get(kind.local()) : null);
  }

  private static boolean isInWorkbook(ElementKind kind) {
    return kind.lineage().get(0).local().equals("Workbook");
  }

  private static boolean isSchema(ElementKind kind) {
    return kind.local().equals("schema")
        && kind.children().stream().anyMatch(child -> child.local().equals("element"));
  }

  private static boolean isDataSetRow(ElementKind kind) {
    ElementKind set = kind.parent;
    return set != null
        && !kind.isLeaf()
        && !kind.local().equals("diffgram")
        && !DATA_SET.matcher(kind.local()).matches()
        && (DATA_SET.matcher(set.local()).matches()
            || set.parentName().equals("diffgram")
            || set.children().stream().anyMatch(Conventions::isSchema));
  }

  /** The only kind in a parent that is named as a list of it may repeat tomorrow. */
  private static boolean isListItem(ElementKind kind) {
    String item = kind.local().toLowerCase(Locale.ROOT);
    return kind.parent != null
        && kind.parent.children().size() == 1
        && List.of(
                item + "s",
                item + "es",
                item.replaceFirst("y$", "") + "ies",
                item + "list",
                "arrayof" + item)
            .contains(kind.parentName().toLowerCase(Locale.ROOT));
  }

  private static String pair(ElementKind kind) {
    return kind.parentName() + "/" + kind.local();
  }
}
