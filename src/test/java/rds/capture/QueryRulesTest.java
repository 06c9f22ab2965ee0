package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.testing.Engine;

/** Which queries are followed by key. Whatever the verdict, each run leaves the copy equal. */
@ParameterizedClass
@EnumSource(TrackedSource.class)
class QueryRulesTest extends SourceSuite {
  private int round;

  @BeforeEach
  void fill() {
    link.target.sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(200))");
    link.source.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(20), boss INTEGER)",
        "CREATE TABLE u (id INTEGER PRIMARY KEY, name VARCHAR(20))",
        "CREATE TABLE untracked (n INTEGER)",
        "CREATE VIEW w AS SELECT * FROM t",
        "INSERT INTO t VALUES (1, 'a', NULL), (2, 'b', 1), (3, 'c', 1)",
        "INSERT INTO u VALUES (1, 'one'), (2, 'two'), (3, 'three')");
    track("t", "u");
  }

  /** Follows the query, and then changes the row that the others depend on. */
  private void start(String sql) {
    follow("<SQL><![CDATA[%s]]></SQL><Key>id</Key><Track>t, u</Track>".formatted(sql));
    link.source.sql(
        "UPDATE t SET v = '%s%d' WHERE id = 1".formatted(round % 2 == 0 ? "z" : "a", ++round));
  }

  private void assertEqualTo(String sql) {
    assertThat(copy())
        .as(sql)
        .containsExactlyInAnyOrderElementsOf(
            link.source.rows("SELECT id, v FROM (" + sql + "\n) q"));
  }

  @Test
  void theseAreFollowedByKey() {
    String schema =
        engine().pick("public", link.source.url().replaceAll(".*/|\\?.*", ""), "main", "");
    for (String sql :
        List.of(
            "select ID, upper(coalesce(v, 'limit')) as v from t where id in (1, 2) order by id -- now()",
            "SELECT x.id AS id, SUBSTR(x.v, 1, 9) AS v FROM " + schema + ".t AS x",
            "SELECT t.id, COALESCE(u.name, t.v) AS v FROM t LEFT JOIN u ON u.id = t.boss",
            "SELECT b.id, b.v FROM u a, t b WHERE a.id = b.id",
            "SELECT id, v FROM t WHERE id <= (SELECT COUNT(*) FROM u GROUP BY id > 0 LIMIT 1)")) {
      start(sql);
      assertThat(followed()).as(sql).isEqualTo(1);
      assertEqualTo(sql);
    }
  }

  @Test
  void theseAreComparedAndSayWhy() {
    Map<String, List<String>> byReason =
        Map.of(
            "more than once",
            List.of(
                "SELECT e.id, m.v FROM t e LEFT JOIN t m ON m.id = e.boss",
                "SELECT id, (SELECT MAX(v) FROM t) AS v FROM t",
                "SELECT t.id, t.v FROM t JOIN u ON u.id = t.id, t m WHERE m.id = 1 AND t.v >= m.v"),
            "other rows",
            List.of(
                "SELECT id, v FROM t ORDER BY v LIMIT 2",
                "SELECT id, MAX(v) OVER () AS v FROM t",
                "SELECT MIN(id) AS id, MAX(v) AS v FROM t",
                "SELECT DISTINCT id, v FROM t"),
            "select straight",
            List.of(
                "SELECT u.id, t.v FROM u LEFT JOIN t ON t.boss IS NULL",
                "SELECT * FROM (SELECT id, v FROM t ORDER BY v LIMIT 2) x"),
            "tracked key",
            List.of(
                "SELECT id + 1 AS id, v FROM t",
                "SELECT u.id, t.v FROM t JOIN u ON u.id = t.id + 1"),
            "does not list",
            List.of(
                "SELECT id, v FROM w",
                "SELECT id, v FROM t WHERE id NOT IN (SELECT n FROM untracked)"),
            "the time",
            List.of(
                "SELECT id, v FROM t WHERE CURRENT_DATE > '2000-01-01'",
                "SELECT id, v FROM t WHERE "
                    + engine().pick("date 'today'", "unix_timestamp()", "date('now')", "")
                    + " IS NOT NULL",
                "SELECT id, v FROM t WHERE "
                    + engine().pick("random()", "rand()", "random()", "")
                    + " IS NOT NULL",
                "WITH u AS (SELECT MAX(v) AS v FROM w) SELECT id, u.v FROM t, u"));
    byReason.forEach(
        (reason, queries) -> {
          for (String sql : queries) {
            start(sql);
            assertThat(link.run(step).warnings())
                .as(sql)
                .singleElement()
                .asString()
                .contains(reason);
            assertEqualTo(sql);
          }
        });
  }

  @Test
  void aUsersFunctionIsComparedWhateverItsName() {
    assumeTrue(engine() != Engine.SQLITE, "SQLite stores none");
    link.source.sql(
        "CREATE FUNCTION total(least_n INTEGER) RETURNS INTEGER "
            + (engine() == Engine.POSTGRES ? "" : "READS SQL DATA ")
            + "RETURN (SELECT COUNT(*) FROM untracked WHERE n > least_n)");
    start("SELECT id, total(id) AS v FROM t");
    link.sync(step);
    link.source.sql("INSERT INTO untracked VALUES (3)");
    assertThat(link.run(step).warnings()).singleElement().asString().contains("function");
    assertThat(copy()).containsExactly("1|1", "2|1", "3|0");
  }

  @Test
  void aUsersFunctionIsComparedWhereItIsWrittenAsAColumn() {
    assumeTrue(engine() == Engine.POSTGRES, "only there is t.f the same as f(t)");
    link.source.sql(
        "CREATE FUNCTION others(t) RETURNS BIGINT RETURN (SELECT COUNT(*) FROM untracked)",
        "CREATE FUNCTION v(INTEGER) RETURNS INTEGER RETURN 0");
    start("SELECT t.id, t.v FROM t");
    assertThat(followed()).isEqualTo(1);
    start("SELECT id, t.others AS v FROM t");
    assertThat(link.run(step).warnings()).singleElement().asString().contains("function");
  }

  @Test
  void aQueryOverTrackedTablesAloneIsComparedOnlyWhenTheyChange() {
    follow("<SQL>SELECT id, MAX(v) OVER () AS v FROM t</SQL><Key>id</Key><Track>t</Track>");
    assertThat(followed()).isZero();
    assertWokenBy("UPDATE t SET v = 'z' WHERE id = 1");
    compared();
    assertThat(copy()).containsExactly("1|z", "2|z", "3|z");
  }
}
