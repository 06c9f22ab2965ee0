package rds.source;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Names;
import rds.database.Session;
import rds.schema.DatabaseDefinition;
import rds.schema.ObjectName;
import rds.schema.TableDefinition;
import rds.task.PullStep;
import rds.task.TablePatterns;

/**
 * Says which tables and columns of a database its step's patterns leave in. A pattern with no dot
 * names tables in any schema. One with a dot names a schema's tables, or a table's columns.
 */
public final class TableFilter {
  private final TablePatterns patterns;
  private final DatabaseDefinition database;
  private final @Nullable String defaultSchema;

  /** Tables, views and the like, by their written names. */
  private final Map<String, ObjectName> objects = new HashMap<>();

  private final Map<String, TableDefinition> tables = new HashMap<>();
  private final List<String> includedColumns;
  private final List<String> excludedColumns;

  /** A pattern may spell out the schema that is the session's default. */
  public TableFilter(TablePatterns patterns, DatabaseDefinition database, Session session) {
    this.patterns = patterns;
    this.database = database;
    this.defaultSchema = session.call(c -> Optional.ofNullable(c.getSchema())).orElse(null);
    database.leftOut().forEach(other -> objects.put(other.owner().written(), other.owner()));
    database.sequences().forEach(it -> objects.put(it.name().written(), it.name()));
    database.tables().forEach(table -> objects.put(table.name().written(), table.name()));
    database.tables().forEach(table -> tables.put(table.name().written(), table));
    includedColumns = patterns.include().stream().filter(this::mayNameColumns).toList();
    excludedColumns = patterns.exclude().stream().filter(this::mayNameColumns).toList();
  }

  /** Whether a table is left in, with at least one column. It need not be the database's. */
  public boolean covers(String written) {
    ObjectName name = name(written);
    TableDefinition table = tables.get(written);
    if (patterns.exclude().stream().anyMatch(pattern -> names(pattern, name))) {
      return false;
    }
    List<String> chosen = columnParts(includedColumns, name);
    return table == null
        ? includesWhole(name) || !chosen.isEmpty()
        : table.columnNames().stream().anyMatch(column -> covers(table, column))
            && (includesWhole(name)
                || table.columnNames().stream().anyMatch(column -> matchesAny(chosen, column)));
  }

  /** Where {@code Include} names only some columns of a table, its key comes with them. */
  public boolean covers(TableDefinition table, String column) {
    return !matchesAny(excludedColumns(table.name()), column)
        && (includesWhole(table.name())
            || table.key().contains(column)
            || matchesAny(columnParts(includedColumns, table.name()), column));
  }

  /** The patterns for the table's columns that {@code Exclude} has. */
  public List<String> excludedColumns(ObjectName table) {
    return columnParts(excludedColumns, table);
  }

  /** Whether any pattern chooses among columns. */
  boolean choosesColumns() {
    return !includedColumns.isEmpty() || !excludedColumns.isEmpty();
  }

  /** The patterns of {@code Include} that name nothing. */
  public List<String> unknownInclusions() {
    return patterns.include().stream().filter(pattern -> !isFound(pattern)).toList();
  }

  /**
   * The patterns of {@code Exclude} that name nothing, as after a rename. One for any number of
   * tables may well find none.
   */
  public List<String> unknownExclusions() {
    return patterns.exclude().stream()
        .filter(pattern -> !isFound(pattern) && !isForAnyTables(pattern))
        .toList();
  }

  /** A table that is left in, though this pattern names a partition of it, and nothing else. */
  Optional<ObjectName> partitioned(String pattern) {
    return database.tables().stream()
        .filter(table -> table.withPartitions().skip(1).anyMatch(it -> names(pattern, it.name())))
        .map(TableDefinition::name)
        .filter(name -> covers(name.written()) && !isFound(pattern))
        .findFirst();
  }

  /** Whether the pattern names this table, or one of these columns of it. */
  public boolean names(String pattern, String written, Supplier<List<String>> columns) {
    List<String> parts = columnParts(List.of(pattern), name(written));
    return names(pattern, name(written))
        || (!parts.isEmpty()
            && columns.get().stream().anyMatch(column -> matchesAny(parts, column)));
  }

  /** A sentence with the nearest name that the database has. */
  public String hint(String pattern) {
    Stream<String> columns =
        database.tables().stream()
            .filter(table -> !columnParts(List.of(pattern), table.name()).isEmpty())
            .flatMap(table -> table.columnNames().stream().map(it -> table.name() + "." + it));
    return Names.hint(pattern, Stream.concat(columns, tables.keySet().stream()).sorted().toList());
  }

  private boolean isFound(String pattern) {
    return namesAnObject(pattern)
        || database.tables().stream()
            .anyMatch(table -> names(pattern, table.name().written(), table::columnNames));
  }

  private boolean isForAnyTables(String pattern) {
    String start = pattern.replaceFirst("(?s)\\..*", "");
    return pattern.contains("*")
        && (start.equals(pattern)
            || start.equalsIgnoreCase(defaultSchema)
            || pattern.equals(start + ".*")
            || objects.values().stream().anyMatch(name -> start.equalsIgnoreCase(name.schema())));
  }

  /** {@code sales.*} means a schema's tables if there are any, even beside a table of that name. */
  private boolean mayNameColumns(String pattern) {
    return pattern.contains(".") && !(pattern.endsWith(".*") && namesAnObject(pattern));
  }

  private boolean namesAnObject(String pattern) {
    return objects.values().stream().anyMatch(name -> names(pattern, name));
  }

  /** A table's exact name lets in no other, in another schema or letter case. */
  private boolean includesWhole(ObjectName table) {
    return patterns.include().isEmpty()
        || patterns.include().stream()
            .anyMatch(
                pattern ->
                    tables.containsKey(pattern)
                        ? pattern.equals(table.written())
                        : names(pattern, table));
  }

  private boolean names(String pattern, ObjectName table) {
    if (!pattern.contains(".")) {
      return PullStep.matches(pattern, table.name());
    }
    return PullStep.matches(pattern, table.written())
        || (table.schema() == null
            && defaultSchema != null
            && PullStep.matches(pattern, defaultSchema + "." + table.name()));
  }

  /** Names may hold dots, so a pattern is tried at each of its own. */
  private List<String> columnParts(List<String> given, ObjectName table) {
    return given.stream()
        .flatMap(
            pattern ->
                IntStream.range(0, pattern.length())
                    .filter(i -> pattern.charAt(i) == '.' && names(pattern.substring(0, i), table))
                    .mapToObj(i -> pattern.substring(i + 1)))
        .toList();
  }

  private static boolean matchesAny(List<String> parts, String column) {
    return parts.stream().anyMatch(part -> PullStep.matches(part, column));
  }

  private ObjectName name(String written) {
    int dot = written.indexOf('.');
    return objects.getOrDefault(
        written,
        new ObjectName(dot < 0 ? null : written.substring(0, dot), written.substring(dot + 1)));
  }
}
