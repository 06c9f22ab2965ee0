package rds.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import rds.database.Database;
import rds.database.Ddl;
import rds.database.Session;
import rds.database.schema.Table;
import rds.request.Report.Status;
import rds.request.RunOptions.Mode;
import rds.testing.Engine;
import rds.testing.EngineSuite;
import rds.testing.Link;
import rds.testing.TestDb;

/** {@code CreateTable} widens a column when the source does. */
class WideningTest extends EngineSuite {
  private static final String WIDER =
      "ALTER TABLE t ALTER id TYPE bigint, ALTER price TYPE numeric(12,5), ALTER name TYPE varchar(300),"
          + " ALTER note TYPE text, ALTER stock TYPE numeric(8,3), ALTER ratio TYPE float8,"
          + " ALTER seen TYPE timestamp(6), ALTER born TYPE timestamp";

  @BeforeEach
  void useATypedSource() {
    link.close();
    link = new Link(Engine.POSTGRES.fresh(), engine.fresh());
    link.source.sql(
        "CREATE TABLE t (id int PRIMARY KEY, price numeric(10,2), name varchar(3), note varchar(3),"
            + " stock smallint, ratio real, seen timestamp(0), born date)",
        "INSERT INTO t SELECT g, 99999999.25, 'a', 'b', 7, 0.5, '2026-01-02 03:04:05', '2000-01-02'"
            + " FROM generate_series(1, 40) g");
  }

  @Test
  void everyValueOfTheWiderSourceArrivesWhole() {
    String step = link.step("t", "id", CREATE);
    link.sync(step);
    assertThat(link.sync(step).received()).isZero();
    link.source.sql(
        "UPDATE t SET price = 1.25",
        WIDER,
        "INSERT INTO t VALUES (5000000000, 0.00449, repeat('n', 300), repeat('o', 999), 1.125,"
            + " 0.1234567890123, '2026-01-02 03:04:05.678901', '2000-01-02 03:04:05')");
    link.target.sql("INSERT INTO t (id, price) VALUES (-1, 99999999.25)");

    assertThat(link.run(step, new RunOptions(Mode.VERIFY, null, false)).warnings()).isNotEmpty();
    Report report = link.run(step);
    assertThat(report.failure()).isNull();
    assertThat(report.warnings()).isEmpty();
    assertThat(
            link.target.rows(
                "SELECT id FROM t WHERE price = 0.00449 AND LENGTH(name) = 300 AND LENGTH(note) = 999"
                    + " AND stock = 1.125 AND ratio = 0.1234567890123E0"
                    + " AND seen = '2026-01-02 03:04:05.678901' AND born = '2000-01-02 03:04:05'"))
        .containsExactly("5000000000");
    assertThat(link.target.rows("SELECT id FROM t WHERE price = 99999999.25"))
        .containsExactly("-1");

    link.target.sql("DELETE FROM t WHERE id = -1");
    assertThat(link.sync(step).received()).isZero();
  }

  @Test
  void aColumnKeepsTheRestOfItsDefinitionAndIsNeverNarrowed() {
    String collation =
        engine.pick("COLLATE \"C\"", "COLLATE utf8mb4_bin", "/* a, (b */ COLLATE BINARY", "");
    link.target.sql(
        "CREATE TABLE t (id INT PRIMARY KEY CHECK (id NOT IN (-7, -8)), price DECIMAL(30, 1),"
            + " name VARCHAR(1) %s DEFAULT 'd' NOT NULL, note VARCHAR(50))".formatted(collation));
    link.source.sql("UPDATE t SET name = 'abc'");
    link.sync(link.step("t", "id", CREATE + fields("id", "price", "name", "note")));

    link.target.sql("INSERT INTO t (id, note) VALUES (-1, '%s')".formatted("x".repeat(50)));
    assertThat(link.target.rows("SELECT name FROM t WHERE id < 2 ORDER BY id"))
        .containsExactly("d", "abc");
    assertThat(link.target.rows("SELECT id FROM t WHERE name = 'ABC'")).isEmpty();
    assertThatThrownBy(() -> link.target.sql("UPDATE t SET name = NULL"))
        .hasMessageContaining("SQL");
    if (engine == Engine.SQLITE) {
      assertThat(link.target.rows("PRAGMA integrity_check")).containsExactly("ok");
    }
  }

  @Test
  void soDoesAMySqlColumnWhoseDefinitionTheModeHides() {
    assumeTrue(engine == Engine.MARIADB);
    TestDb target =
        link.target.sql(
            "CREATE TABLE t (id SMALLINT AUTO_INCREMENT PRIMARY KEY COMMENT 'a,', seen TIMESTAMP NULL)");
    link.source.sql("ALTER TABLE t ALTER seen TYPE timestamp(3)");
    TestDb ansi = new TestDb(engine, target.url() + "&sessionVariables=sql_mode=ANSI");
    try (Link other = new Link(link.source, ansi)) {
      other.sync(other.step("t", "id", CREATE + fields("id", "seen")));
    }
    assertThat(target.rows("SHOW CREATE TABLE t").get(0))
        .containsPattern("`id` int\\S* NOT NULL AUTO_INCREMENT COMMENT 'a,'")
        .contains("`seen` timestamp(3) NULL");
  }

  @Test
  void aDryRunLeavesTheTableAsItWas() {
    link.sync(link.step("t", "id", CREATE));
    link.source.sql("UPDATE t SET price = 1", WIDER, "UPDATE t SET price = 0.00449");

    Report trial =
        link.run(link.step("t", "id", CREATE), new RunOptions(Mode.DRY_RUN, null, false));
    assertThat(trial.status()).isEqualTo(Status.OK);
    link.sync(link.step("t", "id", fields("id", "price")));
    assertThat(link.target.rows("SELECT id FROM t WHERE price = 0 ORDER BY id"))
        .isEqualTo(IntStream.rangeClosed(1, 40).mapToObj(String::valueOf).toList());
  }

  @Test
  void anOpenSessionsTriggerStillWorksOnTheWiderColumn() throws SQLException {
    assumeTrue(engine == Engine.POSTGRES);
    link.source.sql("DROP TABLE t", "CREATE TABLE t (id int PRIMARY KEY, n bigint)");
    link.target.sql(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n := NEW.n + 1; RETURN NEW; END'",
        "CREATE TRIGGER f BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()");
    try (Connection application = DriverManager.getConnection(link.target.url());
        Statement statement = application.createStatement()) {
      statement.execute("INSERT INTO t VALUES (1, 1)");
      link.sync(link.step("t", "id", CREATE));
      statement.execute("INSERT INTO t VALUES (2, 5000000000)");
    }
    assertThat(link.target.rows("SELECT n FROM t ORDER BY id")).containsExactly("2", "5000000001");
  }

  @Test
  void aRefusalToWidenLeavesAPooledConnectionOpen() {
    assumeTrue(engine == Engine.POSTGRES);
    link.target.sql("CREATE TABLE t (name varchar(3))", "CREATE VIEW names AS SELECT name FROM t");
    try (Database pool = Database.pooled(link.target.address(), getClass().getClassLoader(), 1);
        Session session = pool.session()) {
      Table table = session.table("t").orElseThrow();
      assertThat(new Ddl(session).widen(table, table.columns().get(0), "text").orElseThrow())
          .contains("view");
      assertThat(session.count("SELECT COUNT(*) FROM t")).isZero();
    }
  }

  @Test
  void aColumnThatCannotBeWidenedIsNamedAndTheRunGoesOn() {
    assumeTrue(engine == Engine.POSTGRES);
    String step = link.step("t", "id", CREATE);
    link.sync(step);
    link.target.sql("CREATE VIEW names AS SELECT name FROM t");
    link.source.sql("ALTER TABLE t ALTER name TYPE text", "UPDATE t SET name = 'b'");

    Report report = link.run(step);
    assertThat(report.steps().get(0).updated()).isEqualTo(40);
    assertThat(report.warnings()).singleElement().asString().contains("t.name", "view");
  }
}
