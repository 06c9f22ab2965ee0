package rds.generator;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import rds.testing.Engine;
import rds.testing.TestDb;

/** One side's database, as its application uses it. It is emptied and used for case after case. */
final class LiveDatabase implements AutoCloseable {
  private static final int SQLITE_CONSTRAINT = 19;

  final Engine engine;
  final String url;
  final JdbcTemplate jdbc;
  private final String side;
  private final SingleConnectionDataSource connection;
  private Transcript transcript = new Transcript();

  LiveDatabase(TestDb db, String side) {
    this.engine = db.engine();
    this.side = side;
    url = db.url();
    connection =
        new SingleConnectionDataSource(
            url
                + pick(
                    "&stringtype=unspecified",
                    "&tinyInt1isBit=false",
                    "?journal_mode=WAL&synchronous=OFF&busy_timeout=20000&foreign_keys=true"),
            true);
    jdbc = new JdbcTemplate(connection);
    if (engine == Engine.POSTGRES) {
      jdbc.execute("SET TIME ZONE 'UTC'; SET lock_timeout = '20s'");
    } else if (engine == Engine.MARIADB) {
      jdbc.execute("SET lock_wait_timeout = 20");
    }
  }

  String pick(String postgres, String mariaDb, String sqlite) {
    return engine.pick(postgres, mariaDb, sqlite, "");
  }

  /** Drops everything, RDS's own tables too, and starts a case. */
  void reset(Transcript next) {
    transcript = next;
    if (engine == Engine.POSTGRES) {
      names("SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$'")
          .forEach(schema -> jdbc.execute("DROP SCHEMA " + schema + " CASCADE"));
      jdbc.execute("CREATE SCHEMA public; GRANT ALL ON SCHEMA public TO PUBLIC");
    } else {
      withoutForeignKeys(() -> allTables().forEach(table -> jdbc.execute("DROP TABLE " + table)));
    }
  }

  /** Runs a statement that must work. */
  void sql(String statement) {
    transcript.add(side, statement + ";");
    jdbc.execute(statement);
  }

  /**
   * Runs an application's transaction. Its own constraints may refuse it, but nothing that RDS has
   * done to the database may.
   */
  void write(String... statements) {
    transcript.add(side, String.join("; ", statements) + ";");
    try {
      jdbc.execute(pick("BEGIN", "BEGIN", "BEGIN IMMEDIATE"));
      List.of(statements).forEach(jdbc::execute);
      jdbc.execute("COMMIT");
    } catch (DataAccessException e) {
      jdbc.execute("ROLLBACK");
      String message = e.getMostSpecificCause().getMessage();
      if (!(e.getCause() instanceof SQLException cause && isConstraint(cause))
          || message.contains("rds_")) {
        throw new Violation("the application's write failed: " + Violation.gist(message), message);
      }
      transcript.add(side, "-- refused by a constraint");
    }
  }

  /** An insert of rows that all have these columns. */
  String insert(String table, Map<String, ColumnType> columns, List<Map<String, String>> rows) {
    return "%s VALUES %s"
        .formatted(
            insertInto(table, String.join(", ", columns.keySet())),
            rows.stream()
                .map(
                    row ->
                        columns.entrySet().stream()
                            .map(each -> each.getValue().literal(row.get(each.getKey()), engine))
                            .collect(joining(", ", "(", ")")))
                .collect(joining(", ")));
  }

  String insertInto(String table, String columns) {
    return "INSERT INTO %s (%s)%s"
        .formatted(table, columns, pick(" OVERRIDING SYSTEM VALUE", "", ""));
  }

  /** On PostgreSQL, triggers are off too. */
  void withoutForeignKeys(Runnable work) {
    jdbc.execute(
        pick(
            "SET session_replication_role = replica",
            "SET foreign_key_checks = 0",
            "PRAGMA foreign_keys = OFF"));
    try {
      work.run();
    } finally {
      jdbc.execute(
          pick(
              "RESET session_replication_role",
              "SET foreign_key_checks = 1",
              "PRAGMA foreign_keys = ON"));
    }
  }

  /** RDS's own tables are among them, and partitions are not. */
  List<String> allTables() {
    return names(
        pick(
            "SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'p') AND oid > 16383"
                + " AND NOT relispartition AND relpersistence <> 't'",
            "SHOW TABLES",
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"));
  }

  static boolean isRdsTable(String name) {
    return name.startsWith("rds");
  }

  /** The rows of all of the application's tables. */
  DatabaseState state() {
    Map<String, List<Map<String, String>>> tables = new TreeMap<>();
    allTables().stream()
        .filter(table -> !isRdsTable(table))
        .forEach(table -> tables.put(table, rows(table)));
    return new DatabaseState(tables);
  }

  List<Map<String, String>> rows(String table) {
    return jdbc.query(
        "SELECT * FROM " + table + " ORDER BY 1, 2", (row, number) -> DatabaseState.read(row));
  }

  List<String> names(String query) {
    return jdbc.queryForList(query, String.class);
  }

  void note(String comment) {
    transcript.add(side, "-- " + comment);
  }

  private boolean isConstraint(SQLException e) {
    return engine == Engine.SQLITE
        ? e.getErrorCode() == SQLITE_CONSTRAINT
        : e.getSQLState().startsWith("23") || String.valueOf(e.getMessage()).contains("CONSTRAINT");
  }

  @Override
  public void close() {
    connection.destroy();
  }
}
