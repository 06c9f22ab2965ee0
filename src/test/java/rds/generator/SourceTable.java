package rds.generator;

import static java.util.stream.Collectors.joining;
import static rds.generator.Feature.CASCADES;
import static rds.generator.Feature.EXCLUDE;
import static rds.generator.Feature.FOREIGN_KEYS;
import static rds.generator.Feature.KEYLESS;
import static rds.generator.Feature.MANY_ROWS;
import static rds.generator.Feature.MASK;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * A table of a {@link DatabaseCase}'s source, and the application that writes it. Rows with the
 * same {@code n} are equal, so that column pairs them with their copies whatever is masked.
 */
final class SourceTable {
  final String name;
  final boolean keyed;
  final Map<String, ColumnType> columns = new LinkedHashMap<>();

  /** Those that the task names, by column. */
  final Map<String, String> masks = new TreeMap<>();

  final Set<String> excluded = new TreeSet<>();
  final Set<String> indexed = new TreeSet<>();

  /** Null if it refers to none. */
  final SourceTable parent;

  private final Dice dice;
  private final LiveDatabase source;
  private int next = 1;

  /** Creates and fills it. */
  SourceTable(String name, List<SourceTable> earlier, Dice dice, LiveDatabase source) {
    this.name = name;
    this.dice = dice;
    this.source = source;
    keyed = !dice.use(KEYLESS, 50);
    List<SourceTable> parents = earlier.stream().filter(table -> table.keyed).toList();
    parent = !parents.isEmpty() && dice.use(FOREIGN_KEYS, 60) ? dice.pick(parents) : null;
    columns.put("n", ColumnType.INTEGER);
    columns.put("id", ColumnType.BIGINT);
    List<String> parts =
        new ArrayList<>(List.of("n INT", "id BIGINT" + (keyed ? " NOT NULL" : "")));
    if (dice.use(MASK, 35)) {
      masks.put("id", "Hash");
    }
    IntStream.range(0, dice.between(0, 4)).forEach(i -> parts.add(newColumn()));
    if (parent != null) {
      columns.put("parent_id", ColumnType.BIGINT);
      parts.add("parent_id BIGINT");
      parts.add(
          "FOREIGN KEY (parent_id) REFERENCES %s (id)%s"
              .formatted(parent.name, dice.use(CASCADES, 60) ? " ON DELETE CASCADE" : ""));
    }
    if (keyed) {
      parts.add(dice.chance(75) ? "PRIMARY KEY (id)" : "UNIQUE (id)");
    }
    source.sql("CREATE TABLE %s (%s)".formatted(name, String.join(", ", parts)));
    insert(dice.use(MANY_ROWS, 70) ? dice.between(40, 90) : dice.between(0, 5));
  }

  /** A reference is masked as what it refers to is, without being named. */
  String mask(String column) {
    return column.equals("parent_id") ? parent.mask("id") : masks.get(column);
  }

  /** The task's {@code Table}, if it needs one. */
  String element() {
    return masks.isEmpty()
        ? ""
        : masks.entrySet().stream()
            .map(
                it ->
                    "<Field><Name>%s</Name><Mask>%s</Mask></Field>"
                        .formatted(it.getKey(), it.getValue()))
            .collect(joining("", "\n<Table><Name>" + name + "</Name>", "</Table>"));
  }

  void addColumn() {
    source.sql("ALTER TABLE %s ADD %s".formatted(name, newColumn()));
  }

  void addIndex() {
    String column = dice.pick(List.copyOf(columns.keySet()));
    // The key's own index would serve for this one.
    if (columns.get(column) != ColumnType.BYTES
        && !(keyed && column.equals("id"))
        && indexed.add(column)) {
      source.sql("CREATE INDEX %s_by_%s ON %1$s (%2$s)".formatted(name, column));
    }
  }

  void write() {
    List<Map<String, String>> rows = source.rows(name);
    if (rows.isEmpty() || dice.chance(30)) {
      insert(dice.between(1, 3));
      return;
    }
    Map<String, String> row = dice.pick(rows);
    String where = " WHERE n = " + row.get("n");
    String column = dice.pick(List.copyOf(columns.keySet()));
    if (!keyed && dice.chance(50)) {
      // One more of it, or just one.
      String again = source.insert(name, columns, List.of(row));
      source.write(
          dice.chance(60)
              ? new String[] {again}
              : new String[] {"DELETE FROM " + name + where, again});
    } else if (column.equals("n") || (keyed && column.equals("id"))) {
      source.write("DELETE FROM " + name + where);
    } else {
      String value = columns.get(column).literal(value(column, parentIds()), source.engine);
      source.write("UPDATE %s SET %s = %s%s".formatted(name, column, value, where));
    }
  }

  private String newColumn() {
    String column = "c" + columns.size();
    ColumnType type = dice.pick(List.of(ColumnType.values()));
    columns.put(column, type);
    if (dice.use(MASK, 40)) {
      boolean text = type == ColumnType.TEXT || type == ColumnType.LONG_TEXT;
      boolean hashable = type != ColumnType.BOOLEAN && dice.chance(80);
      masks.put(column, text && dice.chance(30) ? "Email" : hashable ? "Hash" : "Null");
    } else if (dice.use(EXCLUDE, 25)) {
      excluded.add(column);
    }
    return column + " " + type.sql(source.engine);
  }

  private void insert(int count) {
    List<String> parentIds = parentIds();
    List<Map<String, String>> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Map<String, String> row = new HashMap<>();
      columns.keySet().forEach(column -> row.put(column, value(column, parentIds)));
      row.put("n", "" + next++);
      row.compute("id", (column, value) -> keyed ? row.get("n") : value);
      IntStream.range(0, !keyed && dice.chance(30) ? 3 : 1).forEach(copy -> rows.add(row));
    }
    if (!rows.isEmpty()) {
      source.write(source.insert(name, columns, rows));
    }
  }

  private List<String> parentIds() {
    return parent == null
        ? List.of()
        : source.names("SELECT id FROM " + parent.name + " ORDER BY 1");
  }

  private String value(String column, List<String> parentIds) {
    List<String> samples = column.equals("parent_id") ? parentIds : columns.get(column).samples;
    return samples.isEmpty() || dice.chance(20) ? null : dice.pick(samples);
  }
}
