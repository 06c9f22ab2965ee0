package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import rds.Limit;
import rds.Threads;
import rds.capture.log.DatabaseLog;
import rds.capture.log.LoggedTable;
import rds.capture.log.TrackedTables;
import rds.capture.triggers.Tracking;
import rds.capture.triggers.Tracking.By;
import rds.database.Session;
import rds.testing.Engine;
import rds.testing.LoggingServers;
import rds.testing.SystemProperty;
import rds.testing.TestDb;

/** What PostgreSQL keeps for a reader of its log, and what the log cannot tell. */
@Timeout(120)
class WalTest extends FollowSuite {
  private static final String FILL =
      "INSERT INTO busy SELECT repeat('x', 1000) FROM generate_series(1, 5000)";

  @Override
  Engine engine() {
    return Engine.POSTGRES;
  }

  @Override
  By by() {
    return By.LOG;
  }

  @Override
  TestDb freshSource() {
    return LoggingServers.fresh(engine());
  }

  @BeforeEach
  void fill() {
    link.both("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
    link.source.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b')", "CREATE TABLE busy (v TEXT)");
    track("t");
  }

  private List<String> slots(String condition) {
    return link.source.rows(
        "SELECT slot_name FROM pg_replication_slots WHERE database = current_database() AND "
            + condition);
  }

  @Test
  void oneTemporarySlotServesAllTablesAndCallersAndGoesWithTheLastTable() {
    track("busy");
    follow(WHOLE);
    link.account = "another";
    follow(
        "<SQL>SELECT t.* FROM t LEFT JOIN busy ON FALSE</SQL><Key>id</Key><Track>t, busy</Track>");
    assertThat(slots("true")).hasSize(1).isEqualTo(slots("temporary"));
    untrack("t");
    untrack("busy");
    await().until(() -> slots("true").isEmpty());
  }

  @Test
  @SuppressWarnings("try")
  void theSlotMovesOnWhileOnlyOtherTablesAndDatabasesAreWritten() {
    try (var brief = SystemProperty.of(Limit.LOG_READER_SECONDS, 4)) {
      follow(WHOLE);
      link.source.sql(FILL);
      LoggingServers.fresh(engine()).sql("CREATE TABLE busy (v TEXT)", FILL);
      String written = link.source.rows("SELECT pg_current_wal_lsn()").get(0);
      await()
          .atMost(Duration.ofSeconds(40))
          .pollInterval(Duration.ofSeconds(1))
          // A checkpoint spares the 15 seconds after which the server would look by itself.
          .until(
              () ->
                  link.source.sql("CHECKPOINT") != null
                      && !slots("restart_lsn >= '" + written + "'").isEmpty());
      assertThat(followed()).isZero();
    }
  }

  @Test
  @SuppressWarnings("try")
  void givesUpASlotThatAnOpenTransactionHoldsBack() throws SQLException {
    follow(WHOLE);
    List<String> first = slots("true");
    try (var small = SystemProperty.of(Limit.RETAINED_LOG_BYTES, 2_000_000);
        Connection open = writer("DELETE FROM t WHERE id = 1")) {
      link.source.sql(FILL);
      await().until(() -> !slots("true").equals(first));
      open.commit();
    }
    compared();
    assertEqualTables();
  }

  /** A commit that waits for a standby is in the log, and no query sees it. */
  @Test
  void noPositionPassesACommitThatIsNotVisibleYet() {
    follow(WHOLE);
    String waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    standbys("absent");
    try {
      CompletableFuture<TestDb> commit =
          Threads.start(
              "commit",
              () ->
                  link.source.sql(
                      "SET synchronous_commit = on", "UPDATE t SET v = 'x' WHERE id = 1"));
      await().until(() -> !link.source.rows(waiting).isEmpty());
      link.source.sql("UPDATE t SET v = 'y' WHERE id = 2");
      followed();
      assertThat(copy()).containsExactly("1|a", "2|y");
      standbys("");
      commit.join();
    } finally {
      standbys("");
    }
    followed();
    assertThat(copy()).containsExactly("1|x", "2|y");
  }

  @Test
  void neverStandsInForASynchronousStandby() {
    follow(WHOLE);
    standbys("*");
    try {
      await().until(() -> slots("true").isEmpty());
      assertThatThrownBy(() -> track("t")).hasMessageContaining("SET synchronous_standby_names");
    } finally {
      standbys("");
    }
  }

  private void standbys(String names) {
    link.source.sql(
        "ALTER SYSTEM SET synchronous_standby_names = '" + names + "'", "SELECT pg_reload_conf()");
    await().until(() -> link.source.rows("SHOW synchronous_standby_names").contains(names));
    // The checkpointer is the one that tells writers of the change.
    link.source.sql("CHECKPOINT");
  }

  @Test
  void namesWhatTheServerOrATableLacks() {
    link.source.sql(
        "CREATE UNLOGGED TABLE brief (id INTEGER PRIMARY KEY)",
        "CREATE TABLE late (id INTEGER PRIMARY KEY DEFERRABLE)");
    assertThatThrownBy(() -> track("brief")).hasMessageContaining("unlogged");
    assertThatThrownBy(() -> track("late"))
        .hasMessageEndingWith("\nALTER TABLE public.late REPLICA IDENTITY FULL;");
    serveAs(engine().fresh().sql("CREATE TABLE t (id INTEGER PRIMARY KEY)"));
    assertThatThrownBy(() -> track("t"))
        .hasMessageContaining("\nALTER SYSTEM SET wal_level = logical;");
  }

  @Test
  void followsADatabaseThatQuotesAllNames() {
    String database = link.source.rows("SELECT current_database()").get(0);
    serveAs(link.source.sql("ALTER DATABASE " + database + " SET quote_all_identifiers = on"));
    follow(WHOLE);
    link.source.sql("UPDATE t SET v = 'x' WHERE id = 1");
    assertThat(followed()).isEqualTo(1);
    assertEqualTables();
  }

  @Test
  void reportsADeletedKeyThatItsDomainNoLongerAllows() {
    link.source.sql(
        "CREATE DOMAIN whole AS INTEGER",
        "CREATE DOMAIN code AS whole",
        "ALTER TABLE t ALTER id TYPE code");
    follow(WHOLE);
    link.source.sql("DELETE FROM t WHERE id = 1", "ALTER DOMAIN whole ADD CHECK (VALUE > 1)");
    followed();
    assertThat(copy()).containsExactly("2|b");
  }

  @Test
  void namesTheSchemaOfATableOrItsKeysTypeThatTheLoginMayNotUse() {
    link.source.sql(
        "CREATE SCHEMA types",
        "CREATE TYPE types.size AS ENUM ('S', 'M')",
        "CREATE TABLE sizes (id types.size PRIMARY KEY)",
        "CREATE ROLE sizer LOGIN REPLICATION",
        "CREATE TABLE types.kinds (id INTEGER PRIMARY KEY)",
        "GRANT SELECT ON sizes, types.kinds TO sizer");
    track("types.kinds");
    serveAs(new TestDb(engine(), link.source.url().replaceFirst("user=.*", "user=sizer")));
    assertThatThrownBy(() -> track("sizes"))
        .hasMessageEndingWith("\nGRANT USAGE ON SCHEMA types TO sizer;");
    List<Tracking.Tracked> all = link.tracking(TrackedTables::list);
    assertThat(all)
        .extracting(Tracking.Tracked::state)
        .anyMatch(state -> state.endsWith("\nGRANT USAGE ON SCHEMA types TO sizer;"));
  }

  @Test
  void theServerPlansATablesFactsOnceAndStillTellsOfEachChange() {
    try (Session session = link.source.database().session()) {
      Supplier<LoggedTable> facts =
          () -> DatabaseLog.of(session).describe("t", "public.t", List.of("id"));
      assertThat(Stream.generate(facts).limit(12).distinct()).hasSize(1);
      assertThat(session.count("SELECT sum(generic_plans) FROM pg_prepared_statements"))
          .isPositive();
      LoggedTable before = facts.get();
      link.source.sql("TRUNCATE t");
      assertThat(facts.get()).isNotEqualTo(before);
    }
  }

  @Test
  void readsKeysInTheDatabasesEncoding() {
    link.source.sql("CREATE DATABASE western ENCODING 'WIN1252' TEMPLATE template0");
    serveAs(new TestDb(engine(), link.source.url().replaceFirst("test\\d+_log", "western")));
    link.target.sql("DROP TABLE t");
    link.both("CREATE TABLE t (id TEXT PRIMARY KEY, v TEXT)");
    link.source.sql("INSERT INTO t VALUES ('é€', 'a'), ('b', 'b')");
    track("t");
    follow(WHOLE);
    link.source.sql("UPDATE t SET id = 'ü' WHERE v = 'a'");
    assertThat(followed()).isEqualTo(1);
    assertEqualTables();
  }
}
