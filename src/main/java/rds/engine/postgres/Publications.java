package rds.engine.postgres;

import java.util.Optional;
import org.springframework.dao.DataAccessException;
import rds.database.JdbcSession;
import rds.database.RowsRefused;
import rds.database.SqlErrors;

/**
 * Keeps RDS's own tables out of PostgreSQL's logical replication. A publication FOR ALL TABLES
 * takes in every new table, and a subscriber that lacks the table, or a column, stops at its first
 * row.
 */
final class Publications {
  private Publications() {}

  /** Runs a table's DDL, or says why not, and then leaves the transaction as it was. */
  static Optional<String> define(
      JdbcSession session, String name, boolean expendable, Runnable ddl) {
    return session.attempt(
        () -> {
          try {
            ddl.run();
            withhold(session, name, expendable);
          } catch (DataAccessException e) {
            throw new RowsRefused(SqlErrors.text(SqlErrors.cause(e)));
          }
        });
  }

  private static void withhold(JdbcSession session, String name, boolean expendable) {
    String published =
        "pg_publication_tables WHERE tablename = '%s' AND schemaname = ANY (current_schemas(false))"
            .formatted(name);
    if (!session.hasRows(published, 1)) {
      return;
    }
    if (expendable) {
      session.update("ALTER TABLE " + name + " SET UNLOGGED");
    } else if (session.hasRows(
        "pg_replication_slots WHERE database = current_database() AND plugin = 'pgoutput'", 1)) {
      throw new RowsRefused(
          "this database would publish it, and stop any subscriber that does not have it first");
    }
  }
}
