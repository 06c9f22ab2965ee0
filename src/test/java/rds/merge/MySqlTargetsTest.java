package rds.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rds.Progress;
import rds.database.Session;
import rds.merge.record.Recorder;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.task.TaskXml;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestDb;

/** What MariaDB and MySQL do differently as targets. */
class MySqlTargetsTest {
  private static TestDb fresh(boolean mySql) {
    return mySql ? Engine.freshMySql() : Engine.MARIADB.fresh();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyChangedRowsAreLockedWithOrWithoutAnIndexOnTheKey(boolean mySql) {
    for (String index : List.of("", "UNIQUE")) {
      try (Link link = new Link(Engine.SQLITE.fresh(), fresh(mySql))) {
        link.source
            .sql("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)")
            .insert(
                "t", IntStream.range(1, 2990).mapToObj(i -> new Object[] {i, "" + i % 2}).toList());
        link.target
            .sql("CREATE TABLE t (own INT PRIMARY KEY, id INT " + index + ", v TEXT)")
            .insert("t", IntStream.range(1, 3000).mapToObj(i -> new Object[] {i, i, "0"}).toList());
        List<String> free = new ArrayList<>();
        Recorder probe =
            new Recorder() {
              @Override
              public void commit(Session session) {
                free.addAll(
                    link.target.rows(
                        "SELECT count(*) FROM (SELECT own FROM t FORCE INDEX (PRIMARY) FOR UPDATE SKIP LOCKED) free"));
                session.commit();
              }
            };
        String task =
            "<Task>" + link.step("t", "id", "<DeleteMissing>true</DeleteMissing>") + "</Task>";
        try (Requester requester =
            new Requester(
                name -> link.target.database(), name -> Optional.empty(), List::of, link.scratch)) {
          assertThat(
                  requester
                      .run(TaskXml.request(task), RunOptions.APPLY, probe, new Progress())
                      .failure())
              .isNull();
        }
        assertThat(free).as("the unchanged rows, with the index " + index).containsExactly("1494");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServersSafetyLimitsStopNothing(boolean mySql) {
    TestDb target =
        fresh(mySql)
            .sql(
                "CREATE TABLE t (id INT, v TEXT)",
                "INSERT INTO t VALUES (1, 'old'), (2, 'old'), (3, 'c'), (4, 'gone')");
    String limits = "&sessionVariables=sql_safe_updates=1,sql_select_limit=1,max_join_size=1";
    try (Link link =
        new Link(Engine.SQLITE.fresh(), new TestDb(Engine.MARIADB, target.url() + limits))) {
      link.source.sql(
          "CREATE TABLE t (id INT, v TEXT)", "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
      link.sync(link.step("t", "id", "<DeleteMissing>true</DeleteMissing>"));
      assertThat(target.rows("SELECT * FROM t ORDER BY 1")).containsExactly("1|a", "2|b", "3|c");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aViewOfATableThatCannotRollBackIsRefused(boolean mySql) {
    try (Link link = new Link(Engine.SQLITE.fresh(), fresh(mySql))) {
      link.source.sql("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
      link.target.sql(
          "CREATE TABLE base (id INT) ENGINE=MyISAM",
          "CREATE VIEW middle AS SELECT b.id FROM base b",
          "CREATE VIEW t AS SELECT * FROM middle");
      assertThat(link.failure(link.step("t", "id", ""))).contains("base is a MyISAM table");
      assertThat(link.target.rows("SELECT * FROM base")).isEmpty();
      link.target.sql("ALTER TABLE base ENGINE=InnoDB");
      assertThat(link.sync(link.step("t", "id", "")).inserted()).isEqualTo(1);
    }
  }

  @Test
  void rowsSwapEnumsAndOneWithNoPartitionIsBad() {
    try (Link link = new Link(Engine.SQLITE.fresh(), fresh(false))) {
      link.source.sql(
          "CREATE TABLE t (id INT, team INT, v TEXT)",
          "INSERT INTO t VALUES (1, 1, 'b'), (2, 1, 'a'), (3, 20, 'a')");
      link.target.sql(
          "CREATE TABLE t (id INT, team INT, v ENUM('a', 'b', 'c') NOT NULL, UNIQUE (team, v))"
              + " PARTITION BY RANGE (team) (PARTITION low VALUES LESS THAN (10))",
          "INSERT INTO t VALUES (1, 1, 'a'), (2, 1, 'b')");
      assertThat(link.sync(link.step("t", "id", "<BadRows>Skip</BadRows>")).skipped()).isEqualTo(1);
      assertThat(link.target.rows("SELECT id, v FROM t ORDER BY 1")).containsExactly("1|b", "2|a");
    }
  }

  @Test
  void aTriggerThatTheLoginCannotSeeIsStillNoticed() {
    TestDb owner =
        fresh(true)
            .sql(
                "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)",
                "CREATE TRIGGER shout BEFORE INSERT ON t FOR EACH ROW SET NEW.v = upper(NEW.v)",
                "CREATE USER IF NOT EXISTS writer",
                "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE TEMPORARY TABLES ON * TO writer");
    try (Link link =
        new Link(
            Engine.SQLITE.fresh(),
            new TestDb(Engine.MARIADB, owner.url().replace("user=root", "user=writer")))) {
      link.source.sql("CREATE TABLE t (id INT, v TEXT)", "INSERT INTO t VALUES (1, 'a'), (2, 'B')");
      assertThat(link.failure(link.step("t", "id", "")))
          .contains("1 bad row", "id=1", "the right TRIGGER");
    }
  }
}
