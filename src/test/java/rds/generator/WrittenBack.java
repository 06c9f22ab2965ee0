package rds.generator;

import static rds.generator.Feature.WRITE_BACK;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Adds what a run's write-back is to do to the states that are expected of both sides. */
record WrittenBack(CaseModel model, DatabaseState source, DatabaseState copy) {
  static boolean isToSend(TableModel table, Map<String, String> row) {
    return table.has(WRITE_BACK) && !table.isLinked(row) && ExpectedCopy.isInScope(table, row);
  }

  /**
   * Each new local row that is not reported gets a key, and the source gets that row once.
   *
   * @param actualCopy tells only which keys the source gave
   */
  void expect(DatabaseState actualCopy, Set<String> badRows) {
    Map<TableModel, List<Map<String, String>>> sent = new LinkedHashMap<>();
    for (TableModel table : model.tables) {
      sent.put(
          table,
          copy.rows(table).stream()
              .filter(
                  row ->
                      isToSend(table, row)
                          && !badRows.contains(table.name + " id=" + row.get("id")))
              .toList());
      for (Map<String, String> row : sent.get(table)) {
        row.put("hq", sourceId(actualCopy, table, row.get("id")));
      }
    }
    sent.forEach(
        (table, rows) -> rows.forEach(row -> source.rows(table).add(atSource(table, row))));
    sent.forEach(
        (table, rows) -> rows.forEach(row -> ExpectedCopy.allowForStoringKey(model, table, row)));
  }

  private Map<String, String> atSource(TableModel table, Map<String, String> local) {
    Map<String, String> row = new TreeMap<>();
    for (ColumnModel column : table.mapped()) {
      String value = local.get(column.copyName);
      boolean translated = column.needsLookup() && value != null;
      DatabaseState.set(
          row, column.name, translated ? sourceId(copy, column.foreignKey.parent(), value) : value);
    }
    return row;
  }

  private static String sourceId(DatabaseState copy, TableModel table, String localId) {
    return ExpectedCopy.find(copy, table, row -> localId.equals(row.get("id")))
        .map(row -> row.get("hq"))
        .orElse("a key for " + localId);
  }
}
