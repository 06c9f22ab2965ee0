package rds.engine.postgres;

import static rds.engine.postgres.PostgresCatalogRows.name;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.Consumer;
import rds.schema.ColumnDefinition.Sequence;
import rds.schema.FreeSequence;
import rds.schema.ObjectName;

/** Reads sequences from PostgreSQL's catalogs. */
final class PostgresSequences {
  /** In SQL, the pattern of a default that is just a sequence's next value. */
  static final String COUNTER = "'^nextval[(]''[^()]*''::regclass[)]$'";

  private PostgresSequences() {}

  static Sequence read(ResultSet r, int first) throws SQLException {
    return new Sequence(
        name(r, first),
        r.getString(first + 2),
        r.getLong(first + 3),
        r.getLong(first + 4),
        r.getLong(first + 5),
        r.getLong(first + 6),
        r.getBoolean(first + 7));
  }

  /** A copy of one whose value the login may not read would give used values again. */
  static void readFree(
      PostgresCatalogRows rows, Consumer<FreeSequence> found, Consumer<ObjectName> unreadable) {
    rows.each(
        """
        SELECT home, relname, format_type(seqtypid, NULL), seqstart, seqincrement, seqmin, seqmax, seqcycle,
          readable, CASE WHEN readable THEN pg_sequence_last_value(seqrelid) END
        FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN n ON n.oid = relnamespace,
          LATERAL (SELECT has_sequence_privilege(seqrelid, 'SELECT, USAGE') AND (relpersistence = 'p' OR NOT pg_is_in_recovery()) AS readable) rights
        WHERE relname !~* '^rds_' AND c.oid NOT IN (TABLE foreign_object)
          AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'i' AND classid = 'pg_class'::regclass)
          AND c.oid NOT IN (SELECT refobjid FROM pg_depend JOIN pg_attrdef d ON d.oid = objid AND classid = 'pg_attrdef'::regclass
            WHERE pg_get_expr(adbin, adrelid) ~ %s)
        ORDER BY 1, 2"""
            .formatted(COUNTER),
        r -> {
          if (r.getBoolean(9)) {
            found.accept(new FreeSequence(read(r, 1), r.getObject(10, Long.class)));
          } else {
            unreadable.accept(name(r, 1));
          }
        });
  }
}
