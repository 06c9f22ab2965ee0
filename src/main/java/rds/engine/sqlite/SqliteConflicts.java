package rds.engine.sqlite;

import rds.database.JdbcSession;

/**
 * Overrules a table's own ON CONFLICT, which would drop or replace rows in silence. Other tables
 * get no clause, since it would also overrule the INSERT OR REPLACE in their triggers.
 */
record SqliteConflicts(JdbcSession session) {

  /** What follows INSERT or UPDATE, for a quoted table. Work tables have no quotes. */
  String clause(String table) {
    if (!table.endsWith("\"")) {
      return "";
    }
    return session
            .texts("SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%CONFLICT%'")
            .stream()
            .anyMatch(name -> table.endsWith(session.quote(name)))
        ? "OR ABORT "
        : "";
  }
}
