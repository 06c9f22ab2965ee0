package rds.generator.branches;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import rds.Failure;
import rds.capture.triggers.Tracking;
import rds.database.Database;
import rds.database.ReplicatedWrites;
import rds.database.Session;
import rds.testing.Engine;
import rds.testing.TestDb;

/** One site's database: as its application sees it, and as RDS does, which can be killed there. */
final class SiteDatabase implements AutoCloseable {
  private static final List<String> OWN =
      List.of(
          "rds_base",
          "rds_base_steps",
          "rds_conflicts",
          "rds_edits",
          "rds_lost",
          "rds_outbox",
          "rds_receipts",
          "rds_positions");

  final Engine engine;
  final JdbcTemplate jdbc;
  final Database database;
  private final Database pool;
  private final boolean office;
  private final Set<Schema> made = new HashSet<>();

  /** Counts the moments just before and just after each commit. RDS dies at the last. */
  private final AtomicInteger life = new AtomicInteger(Integer.MAX_VALUE);

  SiteDatabase(Engine engine, boolean office) {
    this.engine = engine;
    this.office = office;
    TestDb fresh = engine.fresh();
    String url =
        engine == Engine.SQLITE
            ? fresh.url() + "?journal_mode=WAL&synchronous=OFF&busy_timeout=10000"
            : fresh.url();
    try {
      jdbc =
          new JdbcTemplate(new SingleConnectionDataSource(DriverManager.getConnection(url), true));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    if (engine == Engine.SQLITE) {
      jdbc.execute("PRAGMA foreign_keys = ON");
    }
    pool = Database.pooled(new TestDb(engine, url).address(), getClass().getClassLoader(), 4);
    database =
        pool.through(
            session -> {
              pass(0);
              return new ReplicatedWrites() {
                @Override
                public void commit(Runnable commit) {
                  pass(1);
                  commit.run();
                  pass(1);
                }
              };
            });
  }

  void killAfter(int moments) {
    life.set(moments);
  }

  /** Whether RDS had been killed. */
  boolean revive() {
    return life.getAndSet(Integer.MAX_VALUE) <= 0;
  }

  /** Leaves the schema's tables empty, and RDS with no memory of them. */
  void reset(Schema schema) {
    if (made.add(schema)) {
      schema.ddl(engine, office).forEach(jdbc::execute);
      for (String table : schema.tracked() ? schema.tables() : List.<String>of()) {
        try (Session session = pool.session()) {
          new Tracking(session).track(table, List.of());
        }
      }
    }
    empty(tables(schema));
  }

  /** A backup of the rows, those of RDS's own tables included. Running it restores them. */
  Runnable backUp(Schema schema) {
    Map<String, List<Map<String, Object>>> rows = new LinkedHashMap<>();
    tables(schema).forEach(table -> rows.put(table, jdbc.queryForList("SELECT * FROM " + table)));
    return () -> {
      empty(tables(schema));
      rows.forEach((table, its) -> its.forEach(row -> insert(table, row)));
    };
  }

  @Override
  public void close() {
    pool.close();
    ((SingleConnectionDataSource) jdbc.getDataSource()).destroy();
  }

  private void pass(int moments) {
    if (life.addAndGet(-moments) <= 0) {
      throw Failure.failed("killed");
    }
  }

  private void insert(String table, Map<String, Object> row) {
    jdbc.update(
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(
                table,
                String.join(", ", row.keySet()),
                String.join(", ", Collections.nCopies(row.size(), "?"))),
        row.values().toArray());
  }

  private void empty(List<String> tables) {
    for (int i = tables.size() - 1; i >= 0; i--) {
      jdbc.execute("DELETE FROM " + tables.get(i));
    }
  }

  private List<String> tables(Schema schema) {
    List<String> tables = new ArrayList<>(schema.tables());
    try (Session session = pool.session()) {
      session.tables().stream().filter(OWN::contains).forEach(tables::add);
    }
    return tables;
  }
}
