package rds.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import rds.testing.Engine;
import rds.testing.TestDb;

/**
 * One application's schema, with all that each engine has to offer, and the engine's view of it.
 */
final class RichSchema {
  private static final String POSTGRES_CATALOG =
      """
      WITH r AS (SELECT c.* FROM pg_class c WHERE relnamespace::regnamespace::text IN ('public', 'sales')
        AND relkind <> 'v' AND relname !~ '^rds_')
      SELECT concat_ws(' ', r.oid::regclass, attnum, attname, format_type(atttypid, atttypmod), attcollation::regcollation,
          attnotnull, attidentity, attgenerated, pg_get_expr(adbin, adrelid), pg_get_serial_sequence(r.oid::regclass::text, attname))
        FROM r JOIN pg_attribute ON attrelid = r.oid LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
        WHERE attnum > 0 AND relkind IN ('r', 'p')
      UNION ALL SELECT concat_ws(' ', oid::regclass, pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid), pg_get_indexdef(oid)) FROM r
      UNION ALL SELECT concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid)) FROM pg_constraint
        WHERE conrelid IN (SELECT oid FROM r) OR contypid > 16383
      UNION ALL SELECT concat_ws(' ', seqrelid::regclass, seqtypid, seqstart, seqincrement, seqmin, seqmax) FROM pg_sequence
      UNION ALL SELECT enumtypid::regtype || ' ' || string_agg(enumlabel, ',' ORDER BY enumsortorder) FROM pg_enum GROUP BY enumtypid
      UNION ALL SELECT concat_ws(' ', typname, format_type(typbasetype, typtypmod), typdefault) FROM pg_type WHERE typtype = 'd'
      ORDER BY 1""";

  private static final String SQLITE_CATALOG =
      """
      WITH t AS (SELECT name AS tab, wr, strict FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'rds_*')
      SELECT concat_ws(' ', tab, wr, strict, cid, name, type, "notnull", dflt_value, pk, hidden) FROM t, pragma_table_xinfo(tab)
      UNION ALL SELECT concat_ws(' ', tab, iif(origin = 'c', l.name, origin), "unique", partial, seqno, x.name, "desc", coll)
        FROM t, pragma_index_list(tab) l, pragma_index_xinfo(l.name) x
      UNION ALL SELECT concat_ws(' ', tab, seq, lower("table"), "from", on_update, on_delete) FROM t, pragma_foreign_key_list(tab)
      ORDER BY 1""";

  private RichSchema() {}

  static TestDb create(TestDb database) {
    String file = database.engine().pick("postgres", "mariadb", "sqlite", "") + ".sql";
    try (InputStream script = RichSchema.class.getResourceAsStream(file);
        Connection connection = DriverManager.getConnection(database.url())) {
      for (String statement : new String(script.readAllBytes(), UTF_8).split(";\n", -1)) {
        if (!statement.isEmpty()) {
          connection.createStatement().execute(statement);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return database;
  }

  static TestDb fill(TestDb database) {
    return create(database)
        .sql(
            "INSERT INTO teams (name) VALUES ('red'), ('blue')",
            "INSERT INTO people (email, team_id) VALUES ('a@x', 1), ('b@x', 2)",
            "UPDATE teams SET lead_id = id",
            "INSERT INTO orders (shop, no, person_id) VALUES ('n', 1, 1), ('s', 1, 2)",
            "INSERT INTO items (shop, no, line) VALUES ('n', 1, 1), ('n', 1, 2), ('s', 1, 1)",
            "INSERT INTO events VALUES (1, '2023-05-05', 'a'), (2, '2024-05-05', 'z')",
            "INSERT INTO codes VALUES ('a', 'first')",
            "INSERT INTO notes VALUES ('twice', 'a'), ('twice', 'a')");
  }

  /** What the engine itself says of the tables, without RDS's own. */
  static List<String> catalog(TestDb database) {
    if (database.engine() != Engine.MARIADB) {
      return database.rows(
          database.engine() == Engine.POSTGRES ? POSTGRES_CATALOG : SQLITE_CATALOG);
    }
    return database
        .rows(
            "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND table_type <> 'VIEW' AND table_name NOT LIKE 'rds%'")
        .stream()
        .flatMap(
            table ->
                Stream.of(
                        database
                            .jdbc()
                            .query(
                                "SHOW CREATE TABLE `" + table.replace("`", "``") + "`",
                                (r, n) -> r.getString(2))
                            .get(0)
                            .split(",?\n"))
                    // A column shows its collation, or not, by whether it was named.
                    .map(
                        line ->
                            table
                                + line.replaceAll(
                                    " AUTO_INCREMENT=\\d+| CHARACTER SET \\w+| COLLATE \\w+", "")))
        .sorted()
        .toList();
  }
}
