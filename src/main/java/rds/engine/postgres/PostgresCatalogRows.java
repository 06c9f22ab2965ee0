package rds.engine.postgres;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.RowCallbackHandler;
import rds.database.Session;
import rds.schema.ObjectName;
import rds.schema.read.TableDraft;

/** Runs queries about all the user's schemas, and hands each row to the table that it is about. */
final class PostgresCatalogRows {
  /** The user's schemas, in which {@code home} is null for the default one. */
  private static final String SCHEMAS =
      """
      WITH n AS (SELECT oid, nullif(nspname, current_schema()) AS home FROM pg_namespace
        WHERE nspname !~* '^(pg_|rds_|information_schema$)' AND has_schema_privilege(oid, 'USAGE')),
      foreign_object AS (SELECT objid FROM pg_depend WHERE deptype = 'e')
      """;

  /** The tables, by their ids. */
  final Map<Long, TableDraft> drafts = new HashMap<>();

  private final Session session;

  PostgresCatalogRows(Session session) {
    this.session = session;
  }

  interface TableRow {
    void read(TableDraft table, ResultSet row) throws SQLException;
  }

  /** Reads the rows whose first column is the id of one of the user's tables. */
  void ofTables(String query, TableRow handler) {
    each(
        query,
        r -> {
          TableDraft table = drafts.get(r.getLong(1));
          if (table != null) {
            handler.read(table, r);
          }
        });
  }

  void each(String query, RowCallbackHandler handler) {
    session.jdbc().query(SCHEMAS + query, handler);
  }

  static ObjectName name(ResultSet row, int schema) throws SQLException {
    return new ObjectName(row.getString(schema), row.getString(schema + 1));
  }

  static List<String> texts(ResultSet row, int column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }
}
