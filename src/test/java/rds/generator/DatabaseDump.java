package rds.generator;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rds.testing.Engine;

/**
 * A backup of all rows, those of RDS's own tables included. It is kept in memory, since the
 * engines' own tools would cost more than the rest of a case.
 */
final class DatabaseDump {
  private final LiveDatabase database;
  private final Map<String, List<Map<String, Object>>> tables = new HashMap<>();

  DatabaseDump(LiveDatabase database) {
    this.database = database;
    database.note("a backup is made");
    for (String table : database.allTables()) {
      tables.put(table, database.jdbc.query("SELECT * FROM " + table, (row, number) -> raw(row)));
    }
  }

  /** Fires no trigger. Of tables made since, RDS's own are dropped, and others emptied. */
  void restore() {
    database.note("the backup is restored");
    List<String> triggers = dropTriggers();
    database.withoutForeignKeys(
        () ->
            database.allTables().stream()
                // PostgreSQL's change logs are written even so, and are put back last.
                .sorted(Comparator.comparing(LiveDatabase::isRdsTable))
                .forEach(this::restore));
    triggers.forEach(database.jdbc::execute);
  }

  private void restore(String table) {
    boolean drop = LiveDatabase.isRdsTable(table) && !tables.containsKey(table);
    database.jdbc.execute((drop ? "DROP TABLE " : "DELETE FROM ") + table);
    List<Map<String, Object>> rows = tables.getOrDefault(table, List.of());
    if (!rows.isEmpty()) {
      String marks = "(" + String.join(", ", Collections.nCopies(rows.get(0).size(), "?")) + ")";
      database.jdbc.update(
          database.insertInto(table, String.join(", ", rows.get(0).keySet()))
              + " VALUES "
              + String.join(", ", Collections.nCopies(rows.size(), marks)),
          rows.stream().flatMap(row -> row.values().stream()).toArray());
    }
  }

  /** Gives the statements that make them again. */
  private List<String> dropTriggers() {
    List<String> statements = new ArrayList<>();
    if (database.engine == Engine.SQLITE) {
      String all = " FROM sqlite_master WHERE type = 'trigger' ORDER BY rowid";
      statements.addAll(database.names("SELECT sql" + all));
      database.names("SELECT name" + all).forEach(this::dropTrigger);
    } else if (database.engine == Engine.MARIADB) {
      for (String name : database.jdbc.query("SHOW TRIGGERS", (row, number) -> row.getString(1))) {
        Map<String, Object> shown = database.jdbc.queryForMap("SHOW CREATE TRIGGER " + name);
        statements.add("SET sql_mode = '" + shown.get("sql_mode") + "'");
        statements.add((String) shown.get("SQL Original Statement"));
        dropTrigger(name);
      }
      statements.add("SET sql_mode = DEFAULT");
    }
    return statements;
  }

  private void dropTrigger(String name) {
    database.jdbc.execute("DROP TRIGGER " + name);
  }

  private Map<String, Object> raw(ResultSet results) throws SQLException {
    String quote = database.pick("\"", "`", "\"");
    Map<String, Object> row = new LinkedHashMap<>();
    for (int i = 1; i <= results.getMetaData().getColumnCount(); i++) {
      Object value = results.getObject(i);
      if (value instanceof java.sql.Blob) {
        value = results.getBytes(i);
      } else if (database.engine != Engine.SQLITE && !(value instanceof byte[])) {
        value = results.getString(i);
      }
      row.put(quote + results.getMetaData().getColumnLabel(i) + quote, value);
    }
    return row;
  }
}
