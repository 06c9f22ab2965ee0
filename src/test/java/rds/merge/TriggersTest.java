package rds.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import rds.merge.outcome.Outcome;
import rds.testing.Engine;
import rds.testing.EngineSuite;

/** Targets whose triggers alter what a run writes. */
class TriggersTest extends EngineSuite {
  private static final String OFF = "<Triggers>Off</Triggers>";

  @BeforeEach
  void tables() {
    assumeTrue(
        List.of(Engine.POSTGRES, Engine.MARIADB, Engine.SQLITE).contains(engine),
        "their triggers are Java classes");
    link.both("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20), stamp INT)");
    link.target.sql("CREATE TABLE audit (id INT)");
  }

  /** The statements see the row as NEW or OLD. */
  private void after(String event, String table, String statements) {
    String name = table + "_after_" + event;
    String head = "CREATE TRIGGER %s AFTER %s ON %s FOR EACH ROW ".formatted(name, event, table);
    if (engine == Engine.POSTGRES) {
      link.target.sql(
          "CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %s; RETURN NULL; END $$"
              .formatted(name, statements),
          head + "EXECUTE FUNCTION " + name + "()");
    } else {
      link.target.sql(head + "BEGIN " + statements + "; END");
    }
  }

  /** Sets {@code stamp} to 99 where {@code v} is "new", and notes each firing. */
  private void stamping(String event) {
    String log = "INSERT INTO audit VALUES (NEW.id);";
    String head = "CREATE TRIGGER touch %s " + event + " ON t FOR EACH ROW ";
    switch (engine) {
      case POSTGRES ->
          link.target.sql(
              "CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                  + log
                  + " IF NEW.v = 'new' THEN NEW.stamp = 99; END IF; RETURN NEW; END $$",
              head.formatted("BEFORE") + "EXECUTE FUNCTION touch()");
      case MARIADB ->
          link.target.sql(
              head.formatted("BEFORE")
                  + "BEGIN "
                  + log
                  + " IF NEW.v = 'new' THEN SET NEW.stamp = 99; END IF; END");
      default ->
          link.target.sql(
              head.formatted("AFTER")
                  + "BEGIN "
                  + log
                  + " UPDATE t SET stamp = CASE v WHEN 'new' THEN 99 ELSE stamp END WHERE id = NEW.id; END");
    }
  }

  @Test
  void aTriggersOwnConflictClauseHolds() {
    assumeTrue(engine == Engine.SQLITE);
    link.target.sql("CREATE TABLE latest (one INT PRIMARY KEY, v TEXT)");
    after("INSERT", "t", "INSERT OR IGNORE INTO latest VALUES (1, 'first')");
    after("UPDATE", "t", "INSERT OR REPLACE INTO latest VALUES (1, NEW.v)");
    link.source.sql("INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0)");
    link.sync(link.step("t", "id", ""));
    link.source.sql("UPDATE t SET v = 'c'");
    assertThat(link.sync(link.step("t", "id", "")).updated()).isEqualTo(2);
    assertThat(link.target.rows("SELECT * FROM latest")).containsExactly("1|c");
  }

  @Test
  void aTriggerThatEndsTheTransactionFailsTheRunInItsOwnWords() {
    assumeTrue(engine == Engine.SQLITE);
    after("INSERT", "t", "SELECT RAISE(ROLLBACK, 'not two') WHERE NEW.id = 2");
    link.source.sql("INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0)");
    assertThat(link.failure(link.step("t", "id", "<BadRows>Skip</BadRows>"))).contains("not two");
    assertThat(link.target.rows("SELECT * FROM t")).isEmpty();
  }

  @Test
  void aValueThatAnInsertTriggerOverwritesIsPutRight() {
    stamping("INSERT");
    link.source.sql("INSERT INTO t VALUES (1, 'new', 1), (2, 'other', 2)");
    String step = link.step("t", "id", "");
    assertThat(counts(link.sync(step))).containsExactly(2L, 0L, 0L, 0L, 0L);
    assertThat(link.target.rows("SELECT * FROM t ORDER BY 1"))
        .containsExactly("1|new|1", "2|other|2");
    assertThat(link.sync(step).changed()).isZero();
    assertThat(link.target.rows("SELECT id FROM audit ORDER BY 1")).containsExactly("1", "2");
  }

  @Test
  void aValueThatAnUpdateTriggerOverwritesIsPutRightOrIsABadRow() {
    link.target.sql("INSERT INTO t VALUES (1, 'old', 0), (2, 'old', 0)");
    stamping("UPDATE");
    link.source.sql("INSERT INTO t VALUES (1, 'new', 1), (2, 'other', 2)");
    if (engine == Engine.MARIADB) {
      assertThat(link.failure(link.step("t", "id", "")))
          .contains("1 bad row", "id=1", "the trigger touch overwrites stamp", "<Exclude>");
      assertThat(counts(link.sync(link.step("t", "id", SKIP)))).containsExactly(0L, 1L, 0L, 0L, 1L);
      assertThat(link.target.rows("SELECT * FROM t ORDER BY 1"))
          .containsExactly("1|old|0", "2|other|2");
      assertThat(link.target.rows("SELECT id FROM audit")).containsExactly("2");
      return;
    }
    assertThat(counts(link.sync(link.step("t", "id", "")))).containsExactly(0L, 2L, 0L, 0L, 0L);
    assertThat(link.target.rows("SELECT * FROM t ORDER BY 1"))
        .containsExactly("1|new|1", "2|other|2");
    assertThat(link.target.rows("SELECT id FROM audit ORDER BY 1")).containsExactly("1", "2");
    link.target.sql("UPDATE t SET v = 'new' WHERE id = 2");
    assertThat(link.target.rows("SELECT stamp FROM t WHERE id = 2"))
        .as("it still fires for others")
        .containsExactly("99");
  }

  @Test
  void aRowThatATriggerDropsOrKeepsIsABadRow() {
    assumeTrue(engine != Engine.MARIADB, "a trigger can only raise an error");
    link.target.sql("INSERT INTO t VALUES (1, 'a', 0), (8, 'kept', 0), (9, 'gone', 0)");
    if (engine == Engine.POSTGRES) {
      link.target.sql(
          "CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
          "CREATE TRIGGER drops BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 2) EXECUTE FUNCTION nothing()",
          "CREATE TRIGGER keeps BEFORE DELETE ON t FOR EACH ROW WHEN (OLD.id = 8) EXECUTE FUNCTION nothing()");
    } else {
      link.target.sql(
          "CREATE TRIGGER drops BEFORE INSERT ON t WHEN NEW.id = 2 BEGIN SELECT RAISE(IGNORE); END",
          "CREATE TRIGGER keeps BEFORE DELETE ON t WHEN OLD.id = 8 BEGIN SELECT RAISE(IGNORE); END");
    }
    link.source.sql("INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 0)");
    Outcome outcome = link.sync(link.step("t", "id", DELETE + SKIP));
    assertThat(counts(outcome)).containsExactly(1L, 0L, 1L, 0L, 2L);
    assertThat(outcome.rows().toString()).contains("the trigger drops", "the trigger keeps");
    assertThat(link.target.rows("SELECT id FROM t ORDER BY 1")).containsExactly("1", "3", "8");
  }

  @Test
  void aTriggerThatChangesAnotherStepsRowsLeavesThemAsTheSourceHasThem() {
    link.both("CREATE TABLE sale (id INT PRIMARY KEY, item INT)");
    after("INSERT", "sale", "UPDATE t SET stamp = stamp - 1 WHERE id = NEW.item");
    link.source.insert(
        "t", numbered(0, 100, i -> "v").stream().map(r -> new Object[] {r[0], "v", 50}).toList());
    link.source.sql("INSERT INTO sale VALUES (1, 1)");
    String steps = MergeSteps.of(link, DELETE, "t", "sale");
    link.sync(steps);
    link.source.sql("INSERT INTO sale VALUES (2, 2)", "UPDATE t SET stamp = 49 WHERE id = 2");
    assertThat(link.sync(steps).received()).as("only the changed row").isEqualTo(1);
    // This row is equal on both sides, so it is not fetched until the trigger has changed it.
    link.source.sql("INSERT INTO sale VALUES (3, 3)");
    assertThat(link.sync(steps).changed()).isZero();
    assertThat(link.target.rows("SELECT id, stamp FROM t WHERE stamp <> 50"))
        .containsExactly("2|49");
  }

  @Test
  void aTriggerThatChangesTheRowsOfAStepThatHasEndedFailsTheRun() {
    link.both("CREATE TABLE sale (id INT PRIMARY KEY, item INT)");
    after("INSERT", "sale", "UPDATE t SET stamp = stamp - 1 WHERE id = NEW.item");
    link.source.sql("INSERT INTO t VALUES (1, 'v', 49)", "INSERT INTO sale VALUES (1, 1)");
    String between = "</SyncTable><RunSQL><SQL>DELETE FROM audit</SQL></RunSQL>";
    assertThat(
            link.failure(
                MergeSteps.of(link, "", "t", "sale").replaceFirst("</SyncTable>", between)))
        .contains("Triggers change rows of t", "next to each other");
  }

  @Test
  void rowsThatATriggerAddsAreCompletedOrDeleted() {
    link.both("CREATE TABLE profile (id INT PRIMARY KEY, v VARCHAR(20))");
    after("INSERT", "t", "INSERT INTO profile VALUES (NEW.id, 'blank')");
    link.source.sql(
        "INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 0)",
        "INSERT INTO profile VALUES (1, 'filled'), (2, 'blank'), (7, 'own')");
    assertThat(link.run(MergeSteps.of(link, DELETE, "profile", "t")).steps().get(0).inserted())
        .isEqualTo(3);
    assertThat(link.target.rows("SELECT * FROM profile ORDER BY 1"))
        .containsExactly("1|filled", "2|blank", "7|own");
  }

  @Test
  void aRowThatGivesUpItsUniqueValueInASwapFiresItsTrigger() {
    link.source.sql("INSERT INTO t VALUES (1, 'b', 0), (2, 'a', 0), (3, NULL, 0)");
    link.target.sql(
        "CREATE UNIQUE INDEX t_v ON t (v)",
        "INSERT INTO t VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 0)");
    after("UPDATE", "t", "INSERT INTO audit VALUES (NEW.id)");
    assertThat(link.sync(link.step("t", "id", "")).updated()).isEqualTo(3);
    assertThat(link.target.rows("SELECT DISTINCT id FROM audit"))
        .containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void triggersOffLeavesForeignKeysAtWork() {
    link.target.sql(
        "CREATE TABLE known (id INT PRIMARY KEY)",
        "INSERT INTO known VALUES (0)",
        "DROP TABLE t",
        "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20) UNIQUE, stamp INT, FOREIGN KEY (stamp) REFERENCES known (id))",
        "CREATE TABLE child (id INT PRIMARY KEY, t INT REFERENCES t (id) ON DELETE CASCADE, v VARCHAR(20) REFERENCES t (v) ON UPDATE CASCADE)",
        "CREATE TABLE grandchild (id INT, child INT REFERENCES child (id) ON DELETE SET NULL)",
        "CREATE TABLE holder (t INT REFERENCES t (id))",
        "INSERT INTO t VALUES (1, 'old', 0), (2, 'b', 0), (3, 'c', 0), (6, 'f', 0)",
        "INSERT INTO child VALUES (1, 1, 'old'), (2, 2, NULL)",
        "INSERT INTO grandchild VALUES (1, 2)",
        "INSERT INTO holder VALUES (3)");
    after("INSERT", "t", "INSERT INTO audit VALUES (1)");
    after("UPDATE", "t", "INSERT INTO audit VALUES (2)");
    after("DELETE", "child", "INSERT INTO audit VALUES (3)");
    link.source.sql("INSERT INTO t VALUES (1, 'new', 0), (4, 'd', 0), (5, 'e', 77), (6, 'f', 0)");
    String step = link.step("t", "id", OFF + DELETE + SKIP);
    if (engine == Engine.MARIADB) {
      assertThat(link.failure(step))
          .contains("<Triggers>Off</Triggers>", "t_after_INSERT", "cannot switch a trigger off");
      return;
    }
    assertThat(counts(link.sync(step))).containsExactly(1L, 1L, 1L, 0L, 2L);
    assertThat(link.target.rows("SELECT id FROM t ORDER BY 1")).containsExactly("1", "3", "4", "6");
    assertThat(link.target.rows("SELECT * FROM child")).containsExactly("1|1|new");
    assertThat(link.target.rows("SELECT * FROM grandchild")).containsExactly("1|NULL");
    assertThat(link.target.rows("SELECT * FROM audit")).isEmpty();
    link.target.sql("INSERT INTO t VALUES (9, 'i', 0)");
    assertThat(link.target.rows("SELECT * FROM audit")).containsExactly("1");
  }
}
