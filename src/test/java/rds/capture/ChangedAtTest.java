package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import rds.testing.EachEngine;
import rds.testing.Engine;
import rds.testing.Link;

@ParameterizedClass
@EachEngine
@Timeout(60)
class ChangedAtTest extends FollowSuite {
  @Parameter Engine engine;

  @Override
  Engine engine() {
    return engine;
  }

  private void start(String type, String... values) {
    link.both("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(20), seen " + type + ")");
    for (int i = 0; i < values.length; i++) {
      link.source.sql("INSERT INTO t VALUES (%d, 'old', %s)".formatted(i + 1, values[i]));
    }
    follow("<Name>t</Name><ChangedAt>SEEN</ChangedAt>");
  }

  private void startWithTimes() {
    start(
        engine.pick("TIMESTAMP", "DATETIME(6)", "DATETIME", "TIMESTAMP(6)"),
        "'2020-01-01 00:00:00'",
        "'2020-06-01 10:00:00.000001'");
  }

  private void arrives(int id, String value) {
    link.source.sql("INSERT INTO t VALUES (%d, 'new', %s)".formatted(id, value));
    followed();
    assertEqualTables();
  }

  @Test
  void tiesNullsAndFutureDatesLoseNothing() {
    startWithTimes();
    assertThat(followed()).isZero();
    arrives(3, "'2020-06-01 10:00:00.000001'");
    arrives(4, "NULL");
    arrives(5, "'2099-01-01 00:00:00'");
    arrives(6, "'2020-06-02 00:00:00'");
    assertThat(followed()).isZero();
  }

  @Test
  void aDeletionIsNoticedBesideANewRowThatIsLinked() {
    link.source.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(20), seen INTEGER)",
        "INSERT INTO t VALUES (1, 'a', 1)");
    link.target.sql(
        "CREATE TABLE t (own INTEGER PRIMARY KEY, id INTEGER, v VARCHAR(20))",
        "INSERT INTO t VALUES (5, 1, 'a'), (6, NULL, 'b')");
    String url =
        link.serve("t", "<SyncTable><Name>t</Name><ChangedAt>seen</ChangedAt></SyncTable>");
    step = Link.step(url, "t", "id", DELETE + "<MatchOn>v</MatchOn>");
    link.sync(step);
    link.source.sql("DELETE FROM t", "INSERT INTO t VALUES (2, 'b', 5000)");
    link.sync(step);
    assertThat(copy()).containsExactly("2|b");
  }

  @Test
  void aNewRowTakesTheUniqueValueOfADeletedOne() {
    start("INTEGER", "1");
    link.target.sql("CREATE UNIQUE INDEX t_v ON t (v)");
    link.sync(step);
    link.source.sql("DELETE FROM t", "INSERT INTO t VALUES (2, 'old', 5000)");
    link.sync(step);
    assertThat(copy()).containsExactly("2|old");
  }

  @Test
  void microsecondsCountInAnyZone() {
    TimeZone own = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
    try {
      startWithTimes();
      link.source.sql("UPDATE t SET v = 'new', seen = '2020-06-01 10:00:00.000002' WHERE id = 2");
      assertThat(followed()).isEqualTo(1);
      assertThat(followed()).isZero();
      assertEqualTables();
    } finally {
      TimeZone.setDefault(own);
    }
  }

  @Test
  void aLateCommitArrives() {
    startWithTimes();
    arrives(3, "'2020-06-01 10:05:00'");
    arrives(4, "'2020-06-01 10:04:00'");
  }

  @Test
  void aCounterIsFollowedAndDeletedRowsGoAtTheNextRun() {
    start("INTEGER", "1", "2", "5000", "5001");
    arrives(5, "5003");
    arrives(6, "5002");
    link.source.sql("DELETE FROM t WHERE id = 1");
    compared();
    assertEqualTables();
    link.source.sql("DELETE FROM t WHERE id = 2", "INSERT INTO t VALUES (7, 'new', 5004)");
    compared();
    assertEqualTables();
    link.source.sql("UPDATE t SET v = 'new', seen = 5005 WHERE id = 3");
    assertThat(followed()).isEqualTo(1);
  }

  @Test
  void sqliteTimesCountInUtcHoweverTheyAreSpelled() {
    assumeTrue(engine == Engine.SQLITE, "the others have a type for times");
    start("TEXT", "'2020-01-01'", "'2020-02-01'", "'2020-06-01 10:00:00-05:00'");
    for (String time :
        List.of(
            "2020-06-01 10:30:00-05:00",
            "2020-06-01T05:00:00-11:00",
            "2020-06-01 17:00",
            "2020-06-01T18:00:00.5Z")) {
      link.source.sql(
          "UPDATE t SET v = '%s', seen = '%s' WHERE id = 1".formatted(time.substring(11), time));
      assertThat(followed()).as(time).isEqualTo(1);
      assertEqualTables();
    }
  }

  @Test
  void aJoinIsCompared() {
    start("INTEGER", "1", "5000");
    follow(
        "<SQL>SELECT t.id, m.v, t.seen FROM t JOIN t m ON m.id = 2</SQL><ChangedAt>seen</ChangedAt>");
    link.source.sql("UPDATE t SET v = 'new', seen = 5001 WHERE id = 2");
    assertThat(link.run(step).warnings()).singleElement().asString().contains("join");
    assertThat(copy()).containsExactly("1|new", "2|new");
  }

  @Test
  void aWaitEndsWithAChange() {
    assumeTrue(
        engine == Engine.POSTGRES || engine == Engine.MARIADB || engine == Engine.SQLITE,
        "each wait takes a second");
    startWithTimes();
    assertWokenBy("INSERT INTO t VALUES (3, 'new', '2021-01-01 00:00:00')");
    assertThat(followed()).isEqualTo(1);
  }
}
