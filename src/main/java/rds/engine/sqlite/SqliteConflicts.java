package rds.engine.sqlite;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import rds.database.Session;

/**
 * Overrules a table's own ON CONFLICT, which would drop or replace rows in silence. Other tables
 * get no clause, since it would also overrule the INSERT OR REPLACE in their triggers.
 */
final class SqliteConflicts {
  private @Nullable Session session;

  void readFrom(Session opened) {
    session = opened;
  }

  /** What follows INSERT or UPDATE, for a quoted table. Work tables have no quotes. */
  String clause(String table) {
    if (!table.endsWith("\"")) {
      return "";
    }
    Session source = requireNonNull(session);
    return source
            .jdbc()
            .queryForList(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND sql LIKE '%CONFLICT%'",
                String.class)
            .stream()
            .anyMatch(name -> table.endsWith(source.quote(requireNonNull(name))))
        ? "OR ABORT "
        : "";
  }
}
