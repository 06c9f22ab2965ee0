package rds.engine.postgres;

import java.util.Optional;
import rds.capture.Fingerprints;
import rds.database.Query;
import rds.database.Session;

/**
 * Hashes which row versions are visible. A write makes a new version, and a filter or a policy that
 * changes its mind shows other ones.
 */
final class PostgresFingerprint {
  /**
   * What gives row versions their meaning: the server's life, since a restore uses transaction
   * numbers again; the columns; and enums' labels. It has no row for a table whose values can
   * change in other ways, such as a view, or a column that shows the name of something else.
   */
  private static final String DEFINITION =
      """
      WITH RECURSIVE family(id) AS (
        SELECT to_regclass((SELECT ?::text))::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)
      SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()),
        (SELECT oid FROM pg_database WHERE datname = current_database()),
        (SELECT sum(hashtextextended(enumlabel, oid::int8)) FROM pg_enum),
        sum(hashtextextended(concat_ws(' ', attrelid, attnum, a.xmin), 0)))
      FROM family JOIN pg_class c ON c.oid = id
      JOIN pg_attribute a ON attrelid = id AND attnum > 0 AND NOT attisdropped
      JOIN pg_type t ON t.oid = atttypid
      LEFT JOIN pg_type inner_type ON inner_type.oid = greatest(t.typelem, t.typbasetype)
      HAVING has_table_privilege(to_regclass((SELECT ?::text)), 'SELECT') AND bool_and(relkind IN ('r', 'p', 'm')
        AND t.typtype <> 'c' AND t.typname !~ '^_?(reg|aclitem)'
        AND (inner_type.oid IS NULL OR inner_type.typtype IN ('b', 'e') AND inner_type.typname !~ '^(reg|_)'))
      """;

  private PostgresFingerprint() {}

  static Optional<String> of(Session session, Fingerprints.Rows rows) {
    Query query =
        rows.selecting(
            "concat(count(*), ' ', sum(hashtextextended(xmin::text, hashtidextended(ctid, tableoid::int8))))");
    return PlannedQueries.texts(session, DEFINITION, rows.table(), rows.table()).stream()
        .findFirst()
        .map(definition -> definition + " " + Fingerprints.text(session, query));
  }
}
