package rds.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import rds.testing.Engine;
import rds.testing.EngineSuite;
import rds.testing.Link;
import rds.testing.TestDb;

/** These tables are too small to be compared, so a run that receives no row has skipped them. */
class UnchangedTablesTest extends EngineSuite {
  private static final String ROWS = "SELECT * FROM t ORDER BY id";

  @BeforeEach
  void create() {
    assumeTrue(List.of(Engine.POSTGRES, Engine.MARIADB, Engine.SQLITE).contains(engine));
    link.both("CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9), b VARCHAR(9), f FLOAT)");
    link.source.sql("INSERT INTO t VALUES (1, 'x', '', 1), (2, 'x', '', 1), (3, NULL, 'z', 1)");
  }

  private void untilSkipped(String step) {
    await().pollDelay(Duration.ZERO).until(() -> link.sync(step).received() == 0);
  }

  private void notices(String step, TestDb side, String... statements) {
    untilSkipped(step);
    side.sql(statements);
    assertThat(link.sync(step).changed()).as(String.join("; ", statements)).isPositive();
  }

  private String filtered(String criteria) {
    String serve = "<SyncTable><Name>t</Name><SQLCriteria>%s</SQLCriteria></SyncTable>";
    return Link.step(link.serve("some", serve.formatted(criteria)), "t", "id", DELETE);
  }

  @Test
  void aChangeOnEitherSideEndsTheSkipping() {
    String step = link.step("t", "id", DELETE);
    notices(step, link.source, "UPDATE t SET a = b, b = a WHERE id < 3");
    notices(step, link.target, "UPDATE t SET b = 'X' WHERE id = 1");
    assertThat(link.target.rows(ROWS)).isEqualTo(link.source.rows(ROWS));
  }

  @Test
  void noKindOfWriteIsMissed() {
    assumeTrue(engine != Engine.SQLITE, "any write changes its file");
    String step = link.step("t", "id", DELETE);
    notices(step, link.source, "UPDATE t SET a = 'NULL' WHERE id = 3");
    notices(step, link.source, "UPDATE t SET a = 'x ' WHERE id = 1");
    notices(step, link.source, "UPDATE t SET f = 1.0000002 WHERE id = 1");
    notices(step, link.source, "DELETE FROM t WHERE id = 2");
    notices(
        step, link.source, "ALTER TABLE t DROP a", "ALTER TABLE t ADD a VARCHAR(9) DEFAULT 'd'");
    notices(step, link.target, "TRUNCATE t");
    notices(step, link.target, "INSERT INTO t (id) VALUES (9)");
    untilSkipped(step);
    assertThat(
            link.run(step, new RunOptions(RunOptions.Mode.VERIFY, null, false))
                .steps()
                .get(0)
                .received())
        .isEqualTo(2);
    assertThat(link.sync(link.step("t", "id", "<CompareEvery>0</CompareEvery>")).received())
        .isEqualTo(2);
  }

  @Test
  void bytesThatAreNoTextHaveAFingerprintOnMySql() {
    assumeTrue(engine == Engine.MARIADB);
    try (Link mysql = new Link(Engine.freshMySql(), Engine.freshMySql())) {
      mysql.both(
          "CREATE TABLE t (id INT PRIMARY KEY, b BINARY(2))", "INSERT INTO t VALUES (1, x'81ff')");
      String step = mysql.step("t", "id", "");
      await().until(() -> mysql.sync(step).received() == 0);
      mysql.source.sql("UPDATE t SET b = x'8dff'");
      assertThat(mysql.sync(step).updated()).isOne();
    }
  }

  @Test
  void aFilterThatReadsAnotherTableIsFollowed() {
    assumeTrue(engine != Engine.SQLITE, "a filtered table is always compared");
    link.source.sql("CREATE TABLE shown (id INT)", "INSERT INTO shown VALUES (1), (2)");
    notices(filtered("id IN (SELECT id FROM shown)"), link.source, "UPDATE shown SET id = id + 1");
    assertThat(link.target.rows("SELECT id FROM t ORDER BY id")).containsExactly("2", "3");
  }

  @Test
  void aSkippedTableStillGetsBackWhatAnotherStepsTriggerTook() {
    assumeTrue(engine == Engine.POSTGRES);
    link.both("CREATE TABLE u (id INT PRIMARY KEY)");
    link.target.sql(
        "CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN UPDATE t SET a = NULL; RETURN NULL; END'",
        "CREATE TRIGGER spoil AFTER INSERT ON u FOR EACH ROW EXECUTE FUNCTION spoil()");
    String other = link.serve("other", "<SyncTable><Name>u</Name></SyncTable>");
    String steps = link.step("t", "id", "") + Link.step(other, "u", "id", "");
    await().until(() -> link.run(steps).steps().get(0).received() == 0);
    link.source.sql("INSERT INTO u VALUES (1)");
    assertThat(link.run(steps).failure()).isNull();
    assertThat(link.target.rows(ROWS)).isEqualTo(link.source.rows(ROWS));
  }

  @Test
  void valuesThatChangeWithoutAWriteAreNoticed() {
    assumeTrue(engine == Engine.POSTGRES);
    link.source.sql(
        "CREATE TYPE mood AS ENUM ('x')", "ALTER TABLE t ALTER a TYPE mood USING a::mood");
    String step = link.step("t", "id", "");
    notices(step, link.source, "ALTER TYPE mood RENAME VALUE 'x' TO 'y'");
    notices(
        step, link.source, "ALTER TABLE t DROP b", "ALTER TABLE t ADD b varchar(9) DEFAULT 'new'");

    link.source.sql(
        "CREATE TABLE o ()", "ALTER TABLE t ALTER b DROP DEFAULT, ALTER b TYPE regclass USING 'o'");
    link.target.sql("ALTER TABLE t ALTER b TYPE text");
    for (int i = 0; i < 4; i++) {
      assertThat(link.sync(step).received()).isEqualTo(3);
    }
  }
}
