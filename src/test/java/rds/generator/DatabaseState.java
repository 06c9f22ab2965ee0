package rds.generator;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;

/**
 * The rows of a database's tables. A value has the same text on every engine, and a NULL is left
 * out of its row, so an empty table or column equals one that is not there.
 */
record DatabaseState(Map<String, List<Map<String, String>>> tables) {
  /** One value that two states disagree on. A row that one of them lacks differs in {@code id}. */
  record Difference(String table, String row, String column, String expected, String actual) {
    boolean isWholeRow() {
      return column.equals("id");
    }

    String kind() {
      if (isWholeRow()) {
        return actual == null ? "a row is missing" : "a row is extra";
      }
      return column.replaceAll(
              "(my_)?c\\d+|t\\d_id", column.endsWith("_id") ? "a reference" : "a value")
          + " differs";
    }

    @Override
    public String toString() {
      return "%s[%s].%s: expected %s, found %s".formatted(table, row, column, expected, actual);
    }
  }

  List<Map<String, String>> rows(TableModel table) {
    return tables.getOrDefault(table.name, List.of());
  }

  int size() {
    return tables.values().stream().mapToInt(List::size).sum();
  }

  /** A state whose tables and rows may be changed. */
  DatabaseState copy() {
    Map<String, List<Map<String, String>>> copied = new TreeMap<>();
    tables.forEach(
        (name, rows) -> {
          copied.put(name, new ArrayList<>());
          rows.forEach(row -> copied.get(name).add(new TreeMap<>(row)));
        });
    return new DatabaseState(copied);
  }

  List<Difference> differences(DatabaseState actual) {
    return differences(actual, Objects::equals);
  }

  List<Difference> differences(DatabaseState actual, BiPredicate<String, String> matches) {
    List<Difference> found = new ArrayList<>();
    for (String table : union(tables.keySet(), actual.tables.keySet())) {
      Map<String, Map<String, String>> mine = byPrimaryKey(table);
      Map<String, Map<String, String>> theirs = actual.byPrimaryKey(table);
      for (String key : union(mine.keySet(), theirs.keySet())) {
        Map<String, String> a = mine.get(key);
        Map<String, String> b = theirs.get(key);
        if (a == null || b == null) {
          found.add(
              new Difference(
                  table, key, "id", Objects.toString(a, null), Objects.toString(b, null)));
          continue;
        }
        union(a.keySet(), b.keySet()).stream()
            .filter(column -> !matches.test(a.get(column), b.get(column)))
            .forEach(
                column ->
                    found.add(new Difference(table, key, column, a.get(column), b.get(column))));
      }
    }
    return found;
  }

  /** Fails with the first differences, if there are any. */
  static void requireNone(List<Difference> differences, String when) {
    if (!differences.isEmpty()) {
      throw new Violation(
          when + ", " + differences.get(0).kind(),
          String.join("\n", differences.stream().limit(8).map(Difference::toString).toList()));
    }
  }

  /** Sets a value, or NULL. */
  static void set(Map<String, String> row, String column, String value) {
    row.compute(column, (name, old) -> value);
  }

  static Map<String, String> read(ResultSet results) throws SQLException {
    Map<String, String> row = new TreeMap<>();
    for (int i = 1; i <= results.getMetaData().getColumnCount(); i++) {
      set(row, results.getMetaData().getColumnLabel(i), text(results, i));
    }
    return row;
  }

  static String number(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString();
  }

  private static String text(ResultSet results, int column) throws SQLException {
    Object value = results.getObject(column);
    String type = results.getMetaData().getColumnTypeName(column).toUpperCase(Locale.ROOT);
    if (value == null) {
      return null;
    } else if (value instanceof Boolean truth) {
      return truth ? "1" : "0";
    } else if (value instanceof Number || type.startsWith("DECIMAL")) {
      return number(new BigDecimal(value.toString()));
    } else if (value instanceof byte[] || type.contains("BLOB")) {
      return HexFormat.of().formatHex(results.getBytes(column));
    } else if (type.contains("TIME")) {
      return results
          .getString(column)
          .replaceFirst("\\+00$", "")
          .replaceFirst("\\.0+$|(\\.\\d*[1-9])0+$", "$1");
    }
    return results.getString(column);
  }

  private Map<String, Map<String, String>> byPrimaryKey(String table) {
    Map<String, Map<String, String>> rows = new TreeMap<>();
    for (Map<String, String> row : tables.getOrDefault(table, List.of())) {
      String key = row.get("id") + row.getOrDefault("part", "");
      rows.put(rows.containsKey(key) ? key + " again" : key, row);
    }
    return rows;
  }

  private static Set<String> union(Set<String> a, Set<String> b) {
    Set<String> both = new TreeSet<>(a);
    both.addAll(b);
    return both;
  }
}
