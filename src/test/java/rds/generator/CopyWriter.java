package rds.generator;

import static rds.generator.Feature.ABSENT_TABLE;
import static rds.generator.Feature.CHANGED_AT;
import static rds.generator.Feature.LOCAL_CRITERIA;
import static rds.generator.Feature.MATCH_ON;
import static rds.generator.Feature.OWN_IDS;
import static rds.generator.Feature.QUEUE;
import static rds.generator.Feature.TRACK;
import static rds.generator.Feature.WRITE_BACK;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import rds.testing.Engine;

/** The copy's application. */
record CopyWriter(CaseModel model, Dice dice, LiveDatabase source, LiveDatabase copy) {
  private static final int FIRST_LOCAL_KEY = 90_000;

  /** Any edit: of mapped values too, which the next run must put right. */
  void write() {
    DatabaseState state = copy.state();
    TableModel table = dice.pick(model.copyTables());
    if (table.has(QUEUE) || !state.tables().containsKey(table.name)) {
      return;
    }
    List<Map<String, String>> rows = state.rows(table);
    if (rows.isEmpty() || dice.chance(40)) {
      insert(table, state, table.has(OWN_IDS) && dice.chance(80));
    } else if (dice.chance(25)) {
      copy.write("DELETE FROM " + table.name + " WHERE " + table.where(dice.pick(rows)));
    } else if (table.has(LOCAL_CRITERIA) && dice.chance(30)) {
      update(table, dice.pick(rows), "origin = 2");
    } else if (table.has(ABSENT_TABLE) || dice.chance(50)) {
      update(table, dice.pick(rows), "amount = " + amount(table, "" + dice.between(0, 20)));
    } else {
      writeNote(table, dice.pick(rows));
    }
    forgetPositions();
  }

  /** Adds rows with no key, for runs to link or send. */
  void addUnlinkedRows() {
    for (TableModel table : model.tables) {
      for (int left = table.has(MATCH_ON, WRITE_BACK) ? dice.between(0, 2) : 0; left > 0; left--) {
        insert(table, copy.state(), true);
      }
    }
    if (!model.crossTriggers.isEmpty()) {
      forgetPositions();
    }
  }

  /** Changes an unmapped value and nothing else, both in the copy and in this state of it. */
  void writeNote(DatabaseState state) {
    TableModel table = dice.pick(model.tables);
    if (!table.has(ABSENT_TABLE) && !model.hasTriggers(table) && !state.rows(table).isEmpty()) {
      writeNote(table, dice.pick(state.rows(table)));
    }
  }

  /**
   * A step that follows changes repairs the copy only when it compares, which this brings about.
   */
  void forgetPositions() {
    if (model.has(TRACK, CHANGED_AT) && copy.allTables().contains("rds_positions")) {
      copy.sql("DELETE FROM rds_positions");
    }
  }

  private void writeNote(TableModel table, Map<String, String> row) {
    row.put("note", "edit " + model.next());
    update(table, row, "note = '" + row.get("note") + "'");
  }

  /**
   * Where a policy would keep a sent row from taking its key, a run reports all new rows as one,
   * and the oracle cannot tell which have arrived.
   */
  private static String amount(TableModel table, String drawn) {
    boolean barred =
        table.has(WRITE_BACK)
            && table.has(Feature.ROW_POLICY)
            && Obstacles.isBarred(Map.of("amount", drawn));
    return barred ? "1" : drawn;
  }

  private void update(TableModel table, Map<String, String> row, String assignment) {
    copy.write("UPDATE %s SET %s WHERE %s".formatted(table.name, assignment, table.where(row)));
  }

  private void insert(TableModel table, DatabaseState state, boolean unlinked) {
    Map<String, String> key = table.keyOf(FIRST_LOCAL_KEY + model.next());
    Map<String, String> row = new TreeMap<>();
    Map<String, ColumnType> types = new LinkedHashMap<>();
    for (ColumnModel column : unlinked ? table.columns : table.allColumns()) {
      if (column.inCopy) {
        // Before a run has widened it, the column holds less than the source's.
        String value = column.type == column.copyType ? model.value(column, state::rows) : null;
        // MariaDB's BOOLEAN is a number, and so is a column that was created from one.
        boolean number =
            column.type == ColumnType.BOOLEAN
                && model.source == Engine.MARIADB
                && table.has(Feature.CREATE_TABLE);
        row.put(column.copyName, key.getOrDefault(column.name, number ? null : value));
        types.put(column.copyName, column.type);
      }
    }
    row.computeIfPresent("amount", (column, drawn) -> amount(table, drawn));
    if (unlinked && table.has(MATCH_ON) && dice.chance(60)) {
      List<Map<String, String>> theirs = source.rows(table.name);
      theirs.stream()
          .skip(Math.max(0, theirs.size() - 1))
          .forEach(last -> row.put("code", last.get("code")));
    }
    if (table.has(LOCAL_CRITERIA) && dice.chance(50)) {
      row.put("origin", "2");
      types.put("origin", ColumnType.INTEGER);
    }
    copy.write(copy.insert(table.name, types, List.of(row)));
  }
}
