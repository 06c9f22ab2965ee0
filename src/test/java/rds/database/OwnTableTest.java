package rds.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.Threads;
import rds.testing.EachEngine;
import rds.testing.Engine;
import rds.testing.Servers;
import rds.testing.TestDb;

class OwnTableTest {
  private static final OwnTable FIRST = OwnTable.of("rds_notes", "Noting", "id INT PRIMARY KEY");
  private static final OwnTable SECOND =
      FIRST.migration(List.of("twice INT"), "UPDATE rds_notes SET twice = 2 * id");

  @ParameterizedTest
  @EachEngine
  void migratesAnOlderTableAndRefusesANewerOne(Engine engine) {
    TestDb db = engine.fresh();
    prepare(db, FIRST);
    db.sql("INSERT INTO rds_notes VALUES (21)");
    prepare(db, SECOND);
    prepare(db, SECOND);
    assertThat(db.rows("SELECT id, twice FROM rds_notes")).containsExactly("21|42");
    assertThatThrownBy(() -> prepare(db, FIRST))
        .hasMessageStartingWith("The table rds_notes is from a newer RDS: it has version 2");
  }

  @ParameterizedTest
  @EachEngine
  void finishesAMigrationThatWasCutShort(Engine engine) {
    TestDb db =
        engine
            .fresh()
            .sql(
                "CREATE TABLE rds_notes (id INT PRIMARY KEY, twice INT)",
                "INSERT INTO rds_notes (id) VALUES (4)");
    prepare(db, SECOND);
    assertThat(db.rows("SELECT twice, rds_v2 FROM rds_notes")).containsExactly("8|NULL");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void sessionsThatRaceAllSucceed(Engine engine) {
    TestDb db = engine.fresh();
    for (OwnTable table : List.of(FIRST, SECOND)) {
      Phaser start = new Phaser(4);
      List<CompletableFuture<Boolean>> all =
          Stream.generate(() -> Threads.start("race", () -> prepare(db, table, start)))
              .limit(4)
              .toList();
      assertThat(all).allMatch(Threads::join);
    }
    assertThat(db.rows("SELECT twice FROM rds_notes")).isEmpty();
  }

  @Test
  void givesTheStatementToSomeoneWithMoreRights() {
    TestDb db = Engine.POSTGRES.fresh();
    try (Session session = db.database().session()) {
      session.update("SET TRANSACTION READ ONLY");
      assertThatThrownBy(() -> FIRST.prepare(session))
          .hasMessageContainingAll(
              "Noting needs the table rds_notes",
              "read-only",
              "CREATE TABLE rds_notes (id INT PRIMARY KEY)");
    }
  }

  @Test
  void aPublishedDatabaseKeepsExpendableTablesToItself() {
    TestDb db = Engine.POSTGRES.fresh().sql("CREATE PUBLICATION everything FOR ALL TABLES");
    prepare(db, FIRST.asExpendable());
    prepare(db, OwnTable.of("rds_kept", "Keeping", "id INT PRIMARY KEY"));
    db.sql("DELETE FROM rds_notes", "DELETE FROM rds_kept");
    assertThat(db.rows("SELECT tablename FROM pg_publication_tables")).containsExactly("rds_kept");
  }

  @Test
  void aTableThatWouldStopASubscriberIsLeftToTheAdmin() {
    TestDb db =
        new TestDb(
                Engine.POSTGRES,
                Servers.startPostgres("wal_level=logical", "fsync=off").url("postgres"))
            .sql(
                "CREATE PUBLICATION everything FOR ALL TABLES",
                "SELECT pg_create_logical_replication_slot('subscriber', 'pgoutput')");
    assertThatThrownBy(() -> prepare(db, FIRST))
        .hasMessageContainingAll("subscriber", "CREATE TABLE rds_notes (id INT PRIMARY KEY)");
    db.sql("CREATE TABLE rds_notes (id INT PRIMARY KEY)");
    prepare(db, FIRST);
  }

  private static void prepare(TestDb db, OwnTable table) {
    assertThat(prepare(db, table, new Phaser(1))).isTrue();
  }

  private static boolean prepare(TestDb db, OwnTable table, Phaser start) {
    try (Session session = db.database().session()) {
      session.dialect().beginRun(Thread.currentThread().getId());
      start.arriveAndAwaitAdvance();
      session.dialect().beginWrites(true);
      table.prepare(session);
      session.commit();
      return table.version(session) == table.latestVersion();
    }
  }
}
