package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.Threads;
import rds.capture.triggers.Tracking;
import rds.database.Database;
import rds.database.Session;
import rds.database.schema.Table;
import rds.request.RunOptions;
import rds.respond.Call;
import rds.respond.Responder;
import rds.task.ResponseTask;
import rds.task.TaskXml;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestSite;

@ParameterizedClass
@EnumSource(TrackedSource.class)
@Timeout(60)
class TrackTest extends SourceSuite {
  @BeforeEach
  void fill() {
    if (engine() == Engine.SQLITE) {
      link.source.sql("PRAGMA journal_mode = WAL");
    }
    link.both("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(20))");
    link.source.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    track("t");
  }

  @Test
  void sendsJustTheLastStateOfWhatChanged() {
    follow(WHOLE);
    assertThat(followed()).isZero();
    link.source.sql(
        "UPDATE t SET id = 9 WHERE id = 1",
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO t VALUES (4, 'first'), (5, 'brief')",
        "DELETE FROM t WHERE id > 3 AND id < 9",
        "INSERT INTO t VALUES (4, 'last')");
    assertThat(followed()).isEqualTo(2);
    assertThat(copy()).containsExactly("3|c", "4|last", "9|a");
    assertThat(followed()).isZero();
  }

  /** A source that is restored to the old position would never take back the rows that came. */
  @Test
  void aRunThatSkipsSomeRowsAndWritesOthersKeepsNoPosition() {
    link.target.sql("CREATE UNIQUE INDEX t_v ON t (v)");
    follow(WHOLE);
    step = step.replace(DELETE, DELETE + "<BadRows>Skip</BadRows>");
    link.sync(step);
    link.source.sql("INSERT INTO t VALUES (4, 'a')");
    assertThat(followed()).isEqualTo(1);
    link.source.sql("INSERT INTO t VALUES (5, 'e')");
    assertThat(link.sync(step).inserted()).isEqualTo(1);
    assertThat(link.target.rows("SELECT reached FROM rds_positions")).isEmpty();
  }

  @Test
  void aLateCommitArrivesAndNoWriterWaits() throws SQLException {
    assumeTrue(engine() != Engine.SQLITE, "SQLite has one writer at a time");
    follow(WHOLE);
    try (Connection late = writer("INSERT INTO t VALUES (10, 'late')");
        Connection undone = writer("UPDATE t SET v = 'undone' WHERE id = 1");
        Connection quick = writer("INSERT INTO t VALUES (11, 'quick')")) {
      quick.commit();
      assertThat(followed()).isEqualTo(1);
      tracking(link.source, all -> all.prune(Instant.now()));
      link.source.sql("DELETE FROM t WHERE id = 2");
      followed();
      late.commit();
      undone.rollback();
    }
    assertThat(followed()).isEqualTo(1);
    assertThat(copy()).containsExactly("1|a", "3|c", "10|late", "11|quick");
  }

  @Test
  void anOpenTransactionStallsNothing() throws SQLException {
    follow(WHOLE);
    try (Connection open = writer("INSERT INTO t VALUES (10, 'late')")) {
      assertThat(followed()).isZero();
      open.commit();
    }
    assertThat(followed()).isEqualTo(1);
  }

  /** To a snapshot from before the rewrite the table is empty, and every changed key seems gone. */
  @Test
  void deletesNothingAfterWaitingForAMigrationThatRewritesTheTable() throws SQLException {
    assumeTrue(engine() == Engine.POSTGRES);
    follow(WHOLE);
    List<String> before = copy();
    followed();
    link.source.sql("UPDATE t SET v = v WHERE id = 1");
    try (Connection migration = writer("ALTER TABLE t ALTER id TYPE INTEGER USING id + 0")) {
      CompletableFuture<?> run = Threads.start("run", () -> link.run(step));
      await()
          .until(
              () ->
                  !link.source
                      .rows(
                          "SELECT pid FROM pg_locks WHERE relation = 't'::regclass AND NOT granted")
                      .isEmpty());
      migration.commit();
      run.join();
    }
    assertThat(copy()).isEqualTo(before);
  }

  @Test
  void aFailedRunOrADryOneLeavesThePosition() {
    link.target.sql(
        "DROP TABLE t", "CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(20) NOT NULL)");
    follow(WHOLE);
    List<String> position = link.target.rows("SELECT * FROM rds_positions");
    link.source.sql("INSERT INTO t VALUES (4, 'd')");
    assertThat(
            link.run(step, new RunOptions(RunOptions.Mode.DRY_RUN, null, false))
                .steps()
                .get(0)
                .inserted())
        .isEqualTo(1);
    link.source.sql("INSERT INTO t VALUES (5, NULL)");
    assertThat(link.failure(step)).contains("NOT NULL");
    assertThat(link.target.rows("SELECT * FROM rds_positions")).isEqualTo(position);
    link.source.sql("UPDATE t SET v = 'e' WHERE id = 5");
    assertThat(followed()).isEqualTo(2);
  }

  @Test
  void followsATruncateEvenIfRowsAreLoadedAgain() {
    String truncate = engine() == Engine.SQLITE ? "DELETE FROM t" : "TRUNCATE t";
    follow(WHOLE);
    link.source.sql(truncate, "INSERT INTO t VALUES (1, 'again'), (7, 'new')");
    link.sync(step);
    assertEqualTables();
    link.source.sql(truncate);
    link.sync(step);
    assertThat(copy()).isEmpty();
  }

  @Test
  void followsCascades() {
    link.source.sql(
        "DROP TABLE t",
        "CREATE TABLE g (id INTEGER PRIMARY KEY)",
        "CREATE TABLE p (id INTEGER PRIMARY KEY, g INTEGER, FOREIGN KEY (g) REFERENCES g (id) ON DELETE CASCADE)",
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER, FOREIGN KEY (v) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)",
        "INSERT INTO g VALUES (1), (2)",
        "INSERT INTO p VALUES (1, 1), (2, 1), (3, 2)",
        "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 3)");
    track("t");
    follow(WHOLE);
    String keys = engine() == Engine.SQLITE ? "PRAGMA foreign_keys = ON" : "SELECT 1";
    link.source.sql(keys, "DELETE FROM p WHERE id = 1");
    if (by() == Tracking.By.LOG && engine() == Engine.MARIADB) {
      compared();
    } else {
      followed();
    }
    assertThat(copy()).containsExactly("2|2", "3|3", "4|3");
    link.source.sql(keys, "UPDATE p SET id = 8 WHERE id = 2");
    link.sync(step);
    assertEqualTables();
    link.source.sql(keys, "DELETE FROM g WHERE id = 2");
    link.sync(step);
    assertThat(copy()).containsExactly("2|8");
  }

  @Test
  void followsWhatReplaceDeletes() {
    assumeTrue(engine() != Engine.POSTGRES, "PostgreSQL has no REPLACE");
    link.source.sql("CREATE UNIQUE INDEX u ON t (v)");
    track("t");
    follow(WHOLE);
    link.source.sql("REPLACE INTO t VALUES (7, 'b')");
    followed();
    assertThat(copy()).containsExactly("1|a", "3|c", "7|b");
  }

  @Test
  void comparesWhileATriggerIsMissing() {
    assumeTriggers();
    follow(WHOLE);
    String log = log();
    link.source.sql(
        "DROP TRIGGER " + log + (engine() == Engine.POSTGRES ? "_update ON t" : "_1"),
        "UPDATE t SET v = 'unseen' WHERE id = 1");
    assertThat(link.run(step).warnings()).singleElement().asString().contains("rds track");
    assertEqualTables();
    assertThat(listed())
        .isEqualTo(
            new Tracking.Tracked(
                "t", List.of("id"), Tracking.By.TRIGGERS, false, "out of date: track it again"));
    link.source.sql("UPDATE t SET v = 'unseen' WHERE id = 2");
    track("t");
    compared();
    assertEqualTables();
    track("t");
    assertThat(followed()).isZero();
  }

  @Test
  void comparesAfterPruningButOnlyIfItMissedSomething() {
    assumeTriggers();
    follow(WHOLE);
    link.source.sql("UPDATE t SET v = 'x' WHERE id = 1");
    tracking(link.source, all -> all.prune(Instant.now().minusSeconds(60)));
    assertThat(followed()).isEqualTo(1);
    tracking(link.source, all -> all.prune(Instant.now()));
    assertThat(followed()).isZero();
    link.source.sql("DELETE FROM t WHERE id = 2");
    tracking(link.source, all -> all.prune(Instant.now().plusSeconds(60)));
    assertThat(link.source.rows("SELECT * FROM " + log())).isEmpty();
    compared();
    assertEqualTables();
  }

  @Test
  void theLogOfAnAlteredOrDroppedTableIsPruned() {
    assumeTriggers();
    for (String change : List.of("ALTER TABLE t RENAME COLUMN id TO n", "DROP TABLE t")) {
      link.source.sql("UPDATE t SET v = 'x'", change);
      tracking(link.source, all -> all.prune(Instant.now().minusSeconds(60)));
      assertThat(link.source.rows("SELECT * FROM " + log())).isEmpty();
      assertThat(link.source.rows("SELECT * FROM rds_batches")).hasSize(1);
    }
  }

  @Test
  void noticesATableThatIsRestoredWithItsTriggers() {
    assumeTriggers();
    assumeTrue(engine() != Engine.MARIADB, "MySqlTrackingTest has it");
    follow(WHOLE);
    List<String> triggers =
        link.source.rows(
            engine() == Engine.SQLITE
                ? "SELECT sql FROM sqlite_master WHERE type = 'trigger'"
                : "SELECT pg_get_triggerdef(oid) || '; ALTER TABLE t ENABLE ALWAYS TRIGGER ' || tgname FROM pg_trigger");
    link.source
        .sql(
            "DROP TABLE t",
            "CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(20))",
            "INSERT INTO t VALUES (1, 'old'), (2, 'old')")
        .sql(triggers.toArray(String[]::new));
    compared();
    assertEqualTables();
    assertThat(followed()).isZero();
  }

  @Test
  void aCallerIsNotToldAKeyThatOnlyAnotherWasShown() {
    String filtered = "<SQL>SELECT * FROM t WHERE v > ''</SQL><Key>id</Key><Track>t</Track>";
    link.source.sql("INSERT INTO t VALUES (7777, 'listed')");
    link.account = "early";
    follow(filtered);
    link.source.sql("UPDATE t SET v = NULL WHERE id = 7777");
    link.account = "late";
    compared();
    link.source.sql("DELETE FROM t WHERE id IN (1, 7777)");
    assertThat(changes(position()).body()).contains("<id>1</id>").doesNotContain(">7777<");
  }

  @Test
  void noticesARestoredSourceWhoseLogHasGrownAgain() {
    assumeTriggers();
    follow(WHOLE);
    String log = log();
    List<String> tables = List.of("t", log, "rds_tracked", "rds_batches");
    tables.forEach(
        table -> link.source.sql("CREATE TABLE old_%s AS SELECT * FROM %1$s".formatted(table)));
    link.sync(step);
    link.source.sql("INSERT INTO t VALUES (4, 'lost')");
    followed();
    tables.forEach(
        table ->
            link.source.sql(
                "DELETE FROM " + table, "INSERT INTO %s SELECT * FROM old_%1$s".formatted(table)));
    link.source.sql("INSERT INTO t VALUES (5, 'since')");
    compared();
    assertEqualTables();
  }

  @Test
  void comparesWhenDueAndAfterAChangeOfEitherTaskOrAnEmptiedCopy() {
    follow(WHOLE);
    link.target.sql("UPDATE t SET v = 'edited'");
    followed();
    assertThat(
            link.run(step, new RunOptions(RunOptions.Mode.VERIFY, null, false))
                .steps()
                .get(0)
                .updated())
        .isEqualTo(3);
    link.target.sql("UPDATE rds_positions SET compared = compared - 3600000");
    compared();
    assertEqualTables();
    link.target.sql("DELETE FROM t");
    compared();
    link.serve("t", "<SyncTable><SQLCriteria>id > 1</SQLCriteria>" + WHOLE + "</SyncTable>");
    compared();
    assertThat(copy()).containsExactly("2|b", "3|c");
    step = step.replace(DELETE, DELETE + "<CompareEvery>0</CompareEvery>");
    compared();
    compared();
  }

  @Test
  void aRowThatLeavesTheFilterGoesAndNoOtherKeyIsTold() {
    link.account = "a";
    link.source.sql("INSERT INTO t VALUES (4, 'a'), (7777, 'b')");
    follow("<SQL>SELECT * FROM t WHERE v = :account</SQL><Key>id</Key><Track>t</Track>");
    String position = position();
    link.source.sql(
        "UPDATE t SET v = 'z' WHERE id = 1",
        "DELETE FROM t WHERE id = 7777",
        "INSERT INTO t VALUES (8888, 'b'), (5, 'a')");
    assertThat(changes(position).body())
        .contains("<id>1</id>", "<id>5</id>")
        .doesNotContain(">7777<", ">8888<");
    followed();
    assertThat(copy()).containsExactly("4|a", "5|a");
    link.source.sql("DELETE FROM t WHERE id = 5");
    followed();
    assertThat(copy()).containsExactly("4|a");
    link.account = "b";
    assertThat(changes(position).statusCode()).isEqualTo(409);
    assertThat(changes("1.2-3' OR '").statusCode()).isEqualTo(409);
  }

  @Test
  void aKeyThatAnotherProcessHasShownCanGo(@TempDir Path folder) throws IOException {
    assumeTriggers();
    String served = "<SQL>SELECT * FROM t WHERE id > 0</SQL><Key>id</Key><Track>t</Track>";
    follow(served);
    link.source.sql("INSERT INTO t VALUES (4, 'd')");
    Path saved = folder.resolve("t.xml");
    try (Responder other =
        new Responder(name -> link.source.database(), name -> Optional.empty(), link.scratch)) {
      ResponseTask task = TaskXml.response("<Task><SyncTable>" + served + "</SyncTable></Task>");
      other.answer(
          new Call("t", task, null, Map.of(), header -> null, null),
          (status, headers) -> Files.newOutputStream(saved));
    }
    assertThat(
            link.run(step, new RunOptions(RunOptions.Mode.APPLY, saved, false))
                .steps()
                .get(0)
                .inserted())
        .isEqualTo(1);
    link.source.sql("DELETE FROM t WHERE id = 4");
    followed();
    assertEqualTables();
  }

  @Test
  void aChangeToAJoinedTableBringsAComparison() {
    link.source.sql(
        "CREATE TABLE names (v VARCHAR(20), name VARCHAR(20))",
        "INSERT INTO names VALUES ('a', 'Ada'), ('b', 'Bo')");
    track("names");
    follow(
        "<SQL>SELECT id, name AS v FROM t JOIN names ON names.v = t.v</SQL><Key>id</Key><Track>t, names</Track>");
    link.source.sql("UPDATE t SET v = 'a' WHERE id = 3");
    assertThat(followed()).isEqualTo(1);
    link.source.sql("UPDATE names SET name = 'Ann' WHERE v = 'a'");
    compared();
    assertThat(copy()).containsExactly("1|Ann", "2|Bo", "3|Ann");
  }

  @Test
  void followsACompoundKeyUnderOtherNamesAndARespelledOne() {
    link.source.sql(
        "CREATE TABLE \"order line\" (note VARCHAR(9), \"order\" VARCHAR(9), day DATE, PRIMARY KEY (day, \"order\"))",
        "INSERT INTO \"order line\" VALUES ('x', 'ab', '2026-01-01'), ('y', 'ab', '2026-01-02'), ('z', 'cd', '2026-01-01')");
    link.target.sql("CREATE TABLE lines_ (site VARCHAR(9), code VARCHAR(9), day DATE)");
    track("order line");
    String url =
        link.serve(
            "l",
            "<SyncTable><Name>order line</Name><Key>order, day</Key><Track>order line</Track>"
                + "<Field><Name>order</Name><Alias>o</Alias></Field><Field><Name>day</Name></Field></SyncTable>");
    step =
        Link.step(
            url,
            "lines_",
            "site, code, day",
            DELETE
                + "<Field><Name>site</Name><Value>hq</Value></Field>"
                + "<Field><Name>code</Name><Alias>o</Alias></Field><Field><Name>day</Name></Field>");
    link.sync(step);
    link.source.sql("DELETE FROM \"order line\" WHERE note = 'x'");
    followed();
    link.source.sql("UPDATE \"order line\" SET \"order\" = 'CD' WHERE note = 'z'");
    link.sync(step);
    assertThat(link.target.rows("SELECT * FROM lines_ ORDER BY day"))
        .containsExactly("hq|CD|2026-01-01", "hq|ab|2026-01-02");
  }

  @Test
  void aCopyWithAnotherKeyIsCompared() {
    step =
        Link.step(
            link.serve("t", "<SyncTable>" + WHOLE + "</SyncTable>"),
            "t",
            "v",
            DELETE + "<Field><Name>id</Name></Field><Field><Name>v</Name></Field>");
    link.sync(step);
    link.source.sql("UPDATE t SET v = 'z' WHERE id = 1");
    compared();
    assertEqualTables();
  }

  @Test
  void aKeyThatIsNotLoggedNamesTheCure() {
    step =
        Link.step(
            link.serve("t", "<SyncTable><Name>t</Name><Key>v</Key><Track>t</Track></SyncTable>"),
            "t",
            "v",
            "<Field><Name>id</Name></Field><Field><Name>v</Name></Field>");
    link.failure(step);
    // The responder returns only after the caller has its answer.
    Awaitility.await()
        .untilAsserted(
            () ->
                assertThat(List.copyOf(link.answers))
                    .anyMatch(
                        answer ->
                            String.valueOf(answer.failure()).contains("rds track t --key v")));
    if (source == TrackedSource.POSTGRES_LOG) {
      link.source.sql("ALTER TABLE t REPLICA IDENTITY FULL");
    }
    link.tracking(all -> all.track("t", List.of("V"), by()));
    link.sync(step);
    link.source.sql("INSERT INTO t VALUES (4, 'd')");

    link.sync(step);
    link.source.sql("UPDATE t SET id = 5 WHERE v = 'd'");
    assertThat(followed()).isEqualTo(1);
  }

  @Test
  void trackedAndComparedTablesShareARequest() {
    link.both("CREATE TABLE u (id INTEGER PRIMARY KEY)");
    link.source.insert("u", IntStream.range(0, 100).mapToObj(i -> new Object[] {i}).toList());
    String url =
        link.serve(
            "t",
            "<SyncTable>"
                + WHOLE
                + "</SyncTable><SyncTable><Name>u</Name><RowAlias>u</RowAlias></SyncTable>");
    step =
        Link.step(url, "t", "id", DELETE)
            + Link.step(url, "u", "id", DELETE + "<RowAlias>u</RowAlias>");
    link.sync(step);
    link.source.sql(
        "DELETE FROM t WHERE id = 1",
        "UPDATE t SET v = 'x' WHERE id = 2",
        "DELETE FROM u WHERE id > 97");
    assertThat(followed()).isEqualTo(1);
    assertEqualTables();
    assertThat(link.target.rows("SELECT id FROM u")).hasSize(98);
  }

  @Test
  void theApplicationWritesOnAfterColumnsChangeAndAfterUntracking() {
    follow(WHOLE);
    followed();
    link.source.sql("ALTER TABLE t ADD more INTEGER", "INSERT INTO t VALUES (4, 'd', 1)");
    link.sync(step);
    link.source.sql("ALTER TABLE t DROP COLUMN more", "UPDATE t SET v = 'e'");
    link.sync(step);
    assertEqualTables();
    untrack("T");
    link.source.sql("DELETE FROM t WHERE id = 1");
    link.sync(step);
    assertEqualTables();
    try (Session session = link.source.database().session()) {
      assertThat(session.tables()).containsExactly("t");
    }
  }

  @Test
  void theApplicationWritesOnAfterItsKeyIsRenamed() {
    follow("<SQL>SELECT * FROM t</SQL><Key>id</Key><Track>t</Track>");
    link.source.sql(
        "ALTER TABLE t RENAME COLUMN id TO n",
        "INSERT INTO t VALUES (4, 'd')",
        "UPDATE t SET v = 'x' WHERE n = 1",
        "DELETE FROM t WHERE n = 2");
    link.serve(
        "t",
        "<SyncTable><SQL>SELECT n AS id, v FROM t</SQL><Key>id</Key><Track>t</Track></SyncTable>");
    assertThat(link.run(step).warnings()).singleElement().asString().contains("rds track");
    assertThat(copy()).containsExactly("1|x", "3|c", "4|d");
    assertThat(link.tracking(all -> all.track("t", List.of(), null)).key()).containsExactly("n");
  }

  @Test
  void theApplicationWritesOnAfterItsKeyIsWidenedOrDropped() {
    assumeTrue(engine() != Engine.SQLITE, "SQLite can do neither");
    link.target.sql("DROP TABLE t", "CREATE TABLE t (id BIGINT PRIMARY KEY, v VARCHAR(20))");
    follow(WHOLE);
    link.source.sql(
        engine() == Engine.POSTGRES
            ? "ALTER TABLE t ALTER id TYPE BIGINT"
            : "ALTER TABLE t MODIFY id BIGINT",
        "INSERT INTO t VALUES (5000000000, 'far')");
    if (by() == Tracking.By.TRIGGERS) {
      warned("rds track");
      track("t");
    }
    compared();
    assertEqualTables();
    link.source.sql("DELETE FROM t WHERE id > 3");
    followed();
    assertEqualTables();
    link.source.sql(
        "ALTER TABLE t DROP COLUMN id",
        "INSERT INTO t VALUES ('e')",
        "DELETE FROM t WHERE v = 'a'");
    assertThat(link.source.rows("SELECT v FROM t")).containsExactlyInAnyOrder("b", "c", "e");
  }

  @Test
  void aCascadeOrUniqueIndexThatComesLaterIsNoticed() {
    follow(WHOLE);
    if (engine() == Engine.SQLITE) {
      link.source.sql("CREATE UNIQUE INDEX u ON t (v)", "REPLACE INTO t VALUES (7, 'b')");
    } else {
      link.source.sql(
          "CREATE TABLE p (id INTEGER PRIMARY KEY)",
          "INSERT INTO p VALUES (1), (2), (3)",
          "ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES p (id) ON DELETE CASCADE",
          "DELETE FROM p WHERE id = 2");
    }
    link.sync(step);
    assertEqualTables();
    track("t");
    if (engine() == Engine.SQLITE) {
      link.source.sql("DROP INDEX u");
      tracking(link.source, all -> all.track("t", List.of("v")));
      assertThatThrownBy(() -> link.source.sql("ALTER TABLE t DROP COLUMN v"))
          .hasMessageContaining("rds_log_");
      link.source.sql("INSERT INTO t VALUES (9, 'z')");
    } else {
      link.source.sql("DROP TABLE t", "DELETE FROM p");
    }
  }

  @Test
  void aPooledRequesterSeesItsTableChange() {
    try (Database pool = Database.pooled(link.target.address(), getClass().getClassLoader(), 1)) {
      Supplier<Table> described =
          () -> {
            try (Session session = pool.session()) {
              return session.table("t").orElseThrow();
            }
          };
      assertThat(described.get()).isEqualTo(described.get());
      link.target.sql("CREATE UNIQUE INDEX u ON t (v)");
      assertThat(described.get().isUnique(List.of("v"))).isTrue();
      link.target.sql("ALTER TABLE t RENAME COLUMN v TO w");
      assertThat(described.get().column("w")).isPresent();
    }
  }

  @Test
  void aViewIsRefused() {
    link.source.sql("CREATE VIEW w AS SELECT * FROM t");
    assertThatThrownBy(() -> track("w")).hasMessageContaining("<ChangedAt>");
  }

  @Test
  void aWaitEndsWithAChange() {
    follow(WHOLE);
    assertWokenBy("UPDATE t SET v = 'x' WHERE id = 1");
    assertThat(followed()).isEqualTo(1);
    assertWokenBy("DELETE FROM t WHERE id = 1");
  }

  @Test
  void aPrimedCopyFetchesOnlyLaterChanges(@TempDir Path folder) throws IOException {
    String url = link.serve("t", "<SyncTable>" + WHOLE + "</SyncTable>");
    Path saved = Files.writeString(folder.resolve("t.xml"), TestSite.send("GET", url).body());
    link.source.sql("UPDATE t SET v = 'x' WHERE id = 1", "DELETE FROM t WHERE id = 2");
    step = Link.step(url, "t", "id", DELETE);
    assertThat(
            link.run(step, new RunOptions(RunOptions.Mode.APPLY, saved, false))
                .steps()
                .get(0)
                .inserted())
        .isEqualTo(3);
    assertThat(followed()).isEqualTo(1);
    assertEqualTables();
  }
}
