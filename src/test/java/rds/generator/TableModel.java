package rds.generator;

import static java.util.stream.Collectors.joining;
import static rds.generator.Feature.COMPOSITE_KEY;
import static rds.generator.Feature.CREATE_TABLE;
import static rds.generator.Feature.FIELDS;
import static rds.generator.Feature.FOLDING_KEYS;
import static rds.generator.Feature.OWN_IDS;
import static rds.generator.Feature.TEXT_KEY;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One table on both sides, with its step.
 *
 * <p>Every table has the number {@code amount}, on which filters, checks, policies and triggers
 * act. A copy has the unmapped columns {@code note}, {@code origin} for its {@code SQLCriteria},
 * and {@code touched} for a trigger to count writes in. With own ids, its key is {@code hq}.
 */
final class TableModel {
  final String name;
  final Set<Feature> features = EnumSet.noneOf(Feature.class);
  final List<ColumnModel> key = new ArrayList<>();

  /** The source's other columns. */
  final List<ColumnModel> columns = new ArrayList<>();

  /** Columns that were copied and that the source has lost, until the step excludes them. */
  final List<String> stale = new ArrayList<>();

  final List<String> excluded = new ArrayList<>();

  /** The highest number that has been made into a key. */
  int lastKey;

  TableModel(String name) {
    this.name = name;
  }

  /** Whether it has any of these. */
  boolean has(Feature... any) {
    return Stream.of(any).anyMatch(features::contains);
  }

  List<ColumnModel> allColumns() {
    return Stream.concat(key.stream(), columns.stream()).toList();
  }

  List<ColumnModel> references() {
    return columns.stream().filter(column -> column.foreignKey != null).toList();
  }

  /** The columns that a run writes, the key included. */
  List<ColumnModel> mapped() {
    return allColumns().stream()
        .filter(column -> !column.excluded && (column.inCopy || has(CREATE_TABLE)))
        .toList();
  }

  /** A run has stored the table's rows. */
  void markCopied() {
    for (ColumnModel column : mapped()) {
      column.inCopy = true;
      column.copied = true;
      column.copyType = has(CREATE_TABLE) ? column.type : column.copyType;
    }
  }

  boolean listsFields() {
    return has(FIELDS, OWN_IDS) || columns.stream().anyMatch(ColumnModel::needsLookup);
  }

  /** The source's key for a number. */
  Map<String, String> keyOf(int number) {
    return new TreeMap<>(
        has(COMPOSITE_KEY)
            ? Map.of("id", "" + number / 3, "part", "p" + number % 3)
            : Map.of("id", (has(TEXT_KEY) ? "k é" : "") + number));
  }

  /** A source row's key, as a report names it in the copy. */
  String sourceKey(Map<String, String> row) {
    return key.stream().map(column -> named(column, row.get(column.name))).collect(joining(", "));
  }

  /** A local row's key, as a report names it. */
  String copyKey(Map<String, String> row) {
    return key.stream()
        .map(column -> named(column, row.get(column.copyName)))
        .collect(joining(", "));
  }

  /** A key as the copy's column compares it. */
  String collated(String key) {
    return has(FOLDING_KEYS) ? key.toLowerCase(Locale.ROOT) : key;
  }

  /** Whether a local row has a key, and so stands for a row of the source. */
  boolean isLinked(Map<String, String> row) {
    return row.containsKey(key.get(0).copyName);
  }

  /** The condition that finds a row by its primary key, on either side. */
  String where(Map<String, String> row) {
    return key.stream()
        .map(column -> column.name + " = " + quoted(column, row.get(column.name), "'"))
        .collect(joining(" AND "));
  }

  private static String named(ColumnModel column, String value) {
    return column.copyName + "=" + quoted(column, value, "\"");
  }

  private static String quoted(ColumnModel column, String value, String quote) {
    return column.type == ColumnType.TEXT ? quote + value + quote : value;
  }
}
