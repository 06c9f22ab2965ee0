package rds.capture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.Threads;
import rds.capture.triggers.Tracking.By;
import rds.database.Session;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.LoggingServers;
import rds.testing.TestDb;

/** What is particular to tracking by log, on every engine. {@link TrackTest} has the rest. */
@ParameterizedClass
@EnumSource(value = TrackedSource.class, mode = EnumSource.Mode.MATCH_ALL, names = ".*_LOG")
@Timeout(120)
class LogTrackingTest extends SourceSuite {
  @BeforeEach
  void fill() {
    link.both("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(20))");
    link.source.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    track("t");
  }

  private boolean postgres() {
    return engine() == Engine.POSTGRES;
  }

  private List<String> tables() {
    try (Session session = link.source.database().session()) {
      return session.tables();
    }
  }

  /** The server's ids for the connections that read its log. */
  private List<String> readers() {
    return link.source.rows(
        postgres()
            ? "SELECT active_pid FROM pg_replication_slots WHERE temporary AND database = current_database()"
            : "SELECT id FROM information_schema.processlist WHERE command = 'Binlog Dump' ORDER BY id DESC LIMIT 1");
  }

  @Test
  void addsNothingToTheDatabaseAndChangesPlacesWithTriggers() {
    follow(WHOLE);
    assertThat(tables()).containsExactly("t");
    link.tracking(all -> all.track("t", List.of(), By.TRIGGERS));
    assertThat(tables()).contains("rds_tracked");
    link.source.sql("DELETE FROM t WHERE id = 1");
    compared();
    track("t");
    assertThat(tables()).containsExactly("t");
    assertThat(link.tracking(all -> all.track("t", List.of(), null)).by()).isEqualTo(By.LOG);
    compared();
    link.source.sql("DELETE FROM t WHERE id = 2");
    followed();
    assertEqualTables();
  }

  @Test
  void theCopyNeverShowsHalfATransaction() {
    link.source.sql("UPDATE t SET v = '0'", "INSERT INTO t VALUES (4, '0'), (5, '0'), (6, '0')");
    follow(WHOLE);
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Boolean> writer = Threads.start("writer", () -> transfer(writing));
    try {
      for (int run = 0; run < 25; run++) {
        followed();
        assertThat(link.target.rows("SELECT v FROM t").stream().mapToInt(Integer::parseInt).sum())
            .isZero();
      }
    } finally {
      writing.set(false);
    }
    writer.join();
    followed();
    assertEqualTables();
  }

  /** Moves amounts along a chain of new rows, so that each transaction builds on the last. */
  private boolean transfer(AtomicBoolean writing) {
    Random random = new Random(1);
    try (Connection connection = writer("SELECT 1");
        Statement statement = connection.createStatement()) {
      for (int last = 6; writing.get(); last++) {
        int amount = 1 + random.nextInt(99);
        statement.execute("UPDATE t SET v = '0' WHERE id = " + last);
        statement.execute("INSERT INTO t VALUES (%d, '%d')".formatted(last + 1, amount));
        statement.execute("UPDATE t SET v = '%d' WHERE id = 1".formatted(-amount));
        connection.commit();
      }
      return true;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void followsKeysOfManyTypesAndAwkwardText() {
    String types =
        postgres()
            ? "a TEXT, b NUMERIC(9,2), c TIMESTAMPTZ(3), d BYTEA, e UUID, \"f [x]: y\" CHAR(4)"
            : "a VARCHAR(40) CHARACTER SET latin1, b DECIMAL(9,2), c TIMESTAMP(3), d BINARY(3), e BIGINT UNSIGNED, \"f [x]: y\" DATETIME(6)";
    String key = "a, b, c, d, e, \"f [x]: y\"";
    link.both(
        "CREATE TABLE \"ké:y s\" (v VARCHAR(40), %s, PRIMARY KEY (%s))".formatted(types, key));
    String rest =
        postgres()
            ? "'\\x6100', '123e4567-e89b-12d3-a456-426614174000', 'ab'"
            : "X'610000', 18446744073709551615, '1969-07-20 20:17:40.000123'";
    List<String> texts = List.of("it''s é", "a\\\\b,{x}", "null", "? a[text]:''x'' %s");
    track("ké:y s");
    String served =
        "<SQL>SELECT * FROM %s</SQL><Key>a, b, c, d, e, f [x]: y</Key><Track>ké:y s</Track>";
    String quoted = postgres() ? "\"ké:y s\"" : "`ké:y s`";
    String url = link.serve("k", "<SyncTable>" + served.formatted(quoted) + "</SyncTable>");
    step = Link.step(url, "ké:y s", "a, b, c, d, e, f [x]: y", DELETE);
    link.source.sql(row("first", rest));
    link.sync(step);
    texts.forEach(text -> link.source.sql(row(text, rest)));
    assertThat(followed()).isEqualTo(texts.size());
    link.source.sql("UPDATE \"ké:y s\" SET b = -0.5 WHERE a <> 'first'");
    assertThat(followed()).isEqualTo(texts.size());
    link.source.sql("DELETE FROM \"ké:y s\" WHERE a <> 'first'");
    followed();
    assertThat(link.target.rows("SELECT a FROM \"ké:y s\"")).containsExactly("first");
  }

  private static String row(String text, String rest) {
    return "INSERT INTO \"ké:y s\" VALUES ('x'' new-tuple: a[text]:''y', '%s', 1.5, '2026-03-29 01:30:00.25', %s)"
        .formatted(text, rest);
  }

  @Test
  void sendsARowWhoseLargeValueDidNotChange() {
    link.both("ALTER TABLE t ADD big " + (postgres() ? "TEXT" : "LONGTEXT"));
    String big = new Random(1).longs(10_000).mapToObj(Long::toHexString).collect(joining());
    link.source.sql("UPDATE t SET big = '" + big + "' WHERE id = 1");
    follow(WHOLE);
    link.source.sql(
        postgres() ? "SELECT 1" : "SET binlog_row_image = MINIMAL",
        "UPDATE t SET id = 8, v = 'x' WHERE id = 1",
        "UPDATE t SET v = 'y' WHERE id = 2");
    assertThat(followed()).isEqualTo(2);
    assertEqualTables();
    assertThat(link.target.rows("SELECT big FROM t WHERE id = 8")).containsExactly(big);
  }

  @Test
  void fetchesMoreKeysThanOneQueryTakes() {
    follow(WHOLE);
    int rows = postgres() ? 25_000 : 2_500;
    link.source.insert(
        "t", IntStream.range(10, 10 + rows).mapToObj(id -> new Object[] {id, "new"}).toList());
    link.source.sql(
        "UPDATE t SET v = 'again' WHERE id < 100", "DELETE FROM t WHERE id IN (2, 2000)");
    assertThat(followed()).isEqualTo(rows + 1);
    assertEqualTables();
  }

  @Test
  void aTableWithNoPrimaryKeyTakesEveryWriteAndIsComparedWhenItChanges() {
    link.source.sql("CREATE TABLE names (v VARCHAR(20))", "INSERT INTO names VALUES ('a'), ('b')");
    track("names");
    follow(
        "<SQL>SELECT * FROM t WHERE v IN (SELECT v FROM names)</SQL><Key>id</Key><Track>t, names</Track>");
    assertThat(followed()).isZero();
    link.source.sql("UPDATE names SET v = 'c' WHERE v = 'a'");
    compared();
    link.source.sql("DELETE FROM names WHERE v = 'b'");
    compared();
    assertThat(copy()).containsExactly("3|c");
  }

  @Test
  void writesGoOnWhileAMigrationHasDroppedThePrimaryKey() {
    follow(WHOLE);
    link.source.sql(
        postgres() ? "ALTER TABLE t DROP CONSTRAINT t_pkey" : "ALTER TABLE t DROP PRIMARY KEY",
        "UPDATE t SET id = 7 WHERE id = 1",
        "DELETE FROM t WHERE id = 2");
    link.sync(step);
    assertEqualTables();
    link.source.sql("ALTER TABLE t ADD PRIMARY KEY (id)");
    link.sync(step);
    link.source.sql("UPDATE t SET id = 8 WHERE id = 7");
    assertThat(followed()).isEqualTo(1);
    assertEqualTables();
  }

  @Test
  void noticesATableThatWasChangedUnderAnotherName() {
    follow(WHOLE);
    link.source.sql(
        "ALTER TABLE t RENAME TO away",
        "DELETE FROM away WHERE id = 1",
        "ALTER TABLE away RENAME TO t");
    compared();
    assertEqualTables();
    link.source.sql(
        "CREATE TABLE other (n INTEGER)", "INSERT INTO other VALUES (1)", "DROP TABLE other");
    assertThat(followed()).isZero();
  }

  @Test
  void comparesOnceAfterTheReaderOrTheSiteHasBeenDown() {
    follow(WHOLE);
    String reader = readers().get(0);
    link.source.sql(postgres() ? "SELECT pg_terminate_backend(" + reader + ")" : "KILL " + reader);
    await().until(() -> !readers().contains(reader));
    link.source.sql("DELETE FROM t WHERE id = 1");
    await().untilAsserted(this::comparedAndFollowing);
    String before = position();
    serveAs(link.source);
    link.source.sql("DELETE FROM t WHERE id = 2");
    follow(WHOLE);
    assertThat(changes(before).statusCode()).isEqualTo(409);
    assertEqualTables();
    assertThat(followed()).isZero();
  }

  /** A run that meets the dying reader gets no position, and the next one compares too. */
  private void comparedAndFollowing() {
    link.sync(step);
    assertEqualTables();
    assertThat(link.target.rows("SELECT reached FROM rds_positions")).hasSize(1);
    assertThat(followed()).isZero();
  }

  @Test
  void comparesAfterTheServerHasCrashed() {
    follow(WHOLE);
    String before = position();
    LoggingServers.crash(link.source);
    link.source.sql("DELETE FROM t WHERE id = 1");
    assertThat(changes(before).statusCode()).isEqualTo(409);
    await().untilAsserted(this::comparedAndFollowing);
  }

  @Test
  void comparesAfterPruningButOnlyIfItMissedSomething() {
    follow(WHOLE);
    link.source.sql("UPDATE t SET v = 'x' WHERE id = 1");
    link.logReaders().prune(Instant.now().minusSeconds(60));
    assertThat(followed()).isEqualTo(1);
    link.logReaders().prune(Instant.now());
    assertThat(followed()).isZero();
    String before = position();
    link.source.sql("DELETE FROM t WHERE id = 2");
    followed();
    assertThat(changes(before).statusCode()).isEqualTo(200);
    link.logReaders().prune(Instant.now());
    assertThat(changes(before).statusCode()).isEqualTo(409);
  }

  @Test
  void saysThatATableIsGone() {
    link.source.sql("DROP TABLE t");
    assertThat(listed().state()).endsWith("The table is gone. Bring it back, or untrack it.");
  }

  @Test
  void aPositionCannotBeMadeUp() {
    follow(WHOLE);
    String real = position();
    String altered = real.substring(0, real.length() - 1) + (real.endsWith("0") ? "1" : "0");
    assertThat(changes(altered).statusCode()).isEqualTo(409);
  }

  @Test
  void namesTheRightsThatALoginLacksAndThenNeedsNoOthers() {
    String login = "reader" + link.source.url().replaceAll(".*/test|\\?.*", "");
    TestDb admin = link.source;
    admin.sql(
        "CREATE TABLE p (id INTEGER PRIMARY KEY)",
        "INSERT INTO p VALUES (1), (2), (3)",
        "ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES p (id) ON DELETE CASCADE",
        postgres()
            ? "CREATE ROLE %s LOGIN PASSWORD 'pw'".formatted(login)
            : "CREATE USER %s@localhost IDENTIFIED BY 'pw'".formatted(login),
        "GRANT SELECT ON t TO " + login + (postgres() ? "" : "@localhost"));
    String url = admin.url().replaceFirst("user=.*", "password=pw&user=" + login);
    serveAs(new TestDb(engine(), url));
    assertThatThrownBy(() -> track("t")).hasMessageContaining("REPLICATION");
    follow(WHOLE);
    assertThat(link.run(step).warnings()).singleElement().asString().contains("rds track");
    for (int round = 0; round < 3 && !listed().whole(); round++) {
      listed().state().lines().filter(line -> line.endsWith(";")).forEach(admin::sql);
    }
    track("t");
    link.sync(step);
    admin.sql("UPDATE t SET v = 'x' WHERE id = 1");
    assertThat(followed()).isEqualTo(1);
    admin.sql("DELETE FROM p WHERE id = 2");
    link.sync(step);
    assertEqualTables();
  }
}
