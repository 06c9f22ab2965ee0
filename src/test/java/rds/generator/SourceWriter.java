package rds.generator;

import static rds.generator.Feature.CHANGED_AT;
import static rds.generator.Feature.FOLDING_KEYS;
import static rds.generator.Feature.KEY_CHANGE;
import static rds.generator.Feature.OWN_IDS;
import static rds.generator.Feature.QUEUE;
import static rds.generator.Feature.TRUNCATE;
import static rds.generator.Feature.UNIQUE_COLUMN;
import static rds.generator.Feature.UNIQUE_SWAP;
import static rds.generator.Feature.WRITE_BACK;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import rds.testing.Engine;

/** The source's application. Each write is one transaction. */
record SourceWriter(CaseModel model, Dice dice, LiveDatabase source) {
  void write() {
    TableModel table = dice.pick(model.tables);
    List<Map<String, String>> rows = dice.shuffled(source.rows(table.name));
    if (rows.isEmpty() || table.has(QUEUE) || dice.chance(28)) {
      source.write(insert(table, newKey(table), Map.of()));
    } else if (table.has(UNIQUE_COLUMN) && rows.size() > 1 && dice.use(UNIQUE_SWAP, 40)) {
      rotate(table, rows.subList(0, Math.min(rows.size(), dice.between(2, 3))));
    } else if (!table.has(OWN_IDS) && dice.use(KEY_CHANGE, 20)) {
      source.write(
          update(table, rows.get(0), "id = " + literal(table.key.get(0), newKey(table).get("id"))));
    } else if (dice.chance(35)) {
      delete(table, rows.get(0));
    } else {
      ColumnModel column =
          dice.pick(table.columns.stream().filter(SourceWriter::isEditable).toList());
      source.write(
          update(table, rows.get(0), column.name + " = " + literal(column, value(column))));
    }
  }

  /** Empties a table that no other refers to, by a statement that fires no row's trigger. */
  void truncate() {
    TableModel table = dice.pick(model.tables);

    // MariaDB would give out the same ids again.
    if (!model.isParent(table) && !table.has(QUEUE, WRITE_BACK) && dice.use(TRUNCATE, 40)) {
      source.sql((source.engine == Engine.SQLITE ? "DELETE FROM " : "TRUNCATE ") + table.name);
    }
  }

  /** Sets a column in a few rows, so that a migration's new values are used at once. */
  void fill(TableModel table, ColumnModel column) {
    dice.shuffled(source.rows(table.name)).stream()
        .limit(3)
        .forEach(
            row ->
                source.write(
                    update(table, row, column.name + " = " + literal(column, value(column)))));
  }

  private static boolean isEditable(ColumnModel column) {
    return !List.of("code", "version").contains(column.name);
  }

  /** Sometimes a new row takes the unique value of the one that goes. */
  private void delete(TableModel table, Map<String, String> row) {
    String delete = "DELETE FROM " + table.name + " WHERE " + table.where(row);
    if (row.containsKey("place") && dice.chance(50)) {
      source.write(delete, insert(table, newKey(table), Map.of("place", row.get("place"))));
    } else {
      source.write(delete);
    }
  }

  /** Each row takes the unique value of the one before it. */
  private void rotate(TableModel table, List<Map<String, String>> rows) {
    List<String> statements = new ArrayList<>(List.of(update(table, rows.get(0), "place = -1")));
    for (int i = 1; i <= rows.size(); i++) {
      statements.add(
          update(table, rows.get(i % rows.size()), "place = " + rows.get(i - 1).get("place")));
    }
    source.write(statements.toArray(String[]::new));
  }

  /** Now and then an earlier key, so that deleted rows come back; but an id is never reused. */
  private Map<String, String> newKey(TableModel table) {
    if (table.has(WRITE_BACK)) {
      return Map.of();
    }
    if (table.has(FOLDING_KEYS) && dice.chance(35)) {
      return Map.of("id", table.keyOf(dice.between(1, table.lastKey)).get("id").replace('k', 'K'));
    }
    boolean earlier = !table.has(OWN_IDS, QUEUE) && dice.chance(25);
    return table.keyOf(earlier ? dice.between(1, table.lastKey) : ++table.lastKey);
  }

  private String insert(TableModel table, Map<String, String> key, Map<String, String> given) {
    Map<String, String> row = new TreeMap<>(key);
    table.columns.forEach(column -> row.put(column.name, value(column)));
    row.putAll(given);
    Map<String, ColumnType> types = new LinkedHashMap<>();
    table.allColumns().stream()
        .filter(column -> row.containsKey(column.name))
        .forEach(column -> types.put(column.name, column.type));
    return source.insert(table.name, types, List.of(row));
  }

  private String update(TableModel table, Map<String, String> row, String assignment) {
    String version = table.has(CHANGED_AT) ? ", version = " + model.nextVersion() : "";
    return "UPDATE %s SET %s%s WHERE %s"
        .formatted(table.name, assignment, version, table.where(row));
  }

  private String value(ColumnModel column) {
    return model.value(column, parent -> source.rows(parent.name));
  }

  private String literal(ColumnModel column, String value) {
    return column.type.literal(value, source.engine);
  }
}
