package rds.respond;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.database.Database;
import rds.database.Session;
import rds.source.SourceQuery;
import rds.task.ResponseTask;
import rds.task.ServeStep;
import rds.task.TaskXml;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.Servers;
import rds.testing.TestDb;

/** The source's application migrates and writes while a task is served. */
class LiveSourceTest {
  private static final ResponseTask PHONES =
      TaskXml.response(
          "<Task><SyncTable><SQL>SELECT * FROM p</SQL><Field><Name>phone</Name></Field></SyncTable></Task>");
  private static final Call CALL = new Call("p", PHONES, null, Map.of(), header -> null, null);

  private static TestDb people(Engine engine) {
    return engine
        .fresh()
        .sql(
            "CREATE TABLE p (id INT PRIMARY KEY, fax TEXT, phone TEXT, passport TEXT)",
            "INSERT INTO p VALUES (1, 'none', '555', 'SECRET')");
  }

  private static Responder responder(Database database) {
    return new Responder(name -> database, name -> Optional.empty(), Servers.folder());
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void aPooledConnectionSeesTheNewColumns(Engine engine) {
    TestDb db = people(engine);
    try (Database pool = Database.pooled(db.address(), getClass().getClassLoader(), 1);
        Responder responder = responder(pool)) {
      responder.answer(CALL, (status, headers) -> new ByteArrayOutputStream());
      db.sql("ALTER TABLE p DROP COLUMN fax");
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      responder.answer(CALL, (status, headers) -> body);
      assertThat(body.toString(UTF_8)).contains("<phone>555</phone>").doesNotContain("SECRET");
    }
  }

  /** The other engines make the migration wait. */
  @Test
  void aMigrationBetweenDescribingAndReadingMovesNoValue() {
    TestDb db = people(Engine.MARIADB);
    try (Session session = db.database().session()) {
      SourceQuery source =
          SourceQuery.open(
              session, (ServeStep) PHONES.steps().get(0), name -> Optional.empty(), Map.of());
      session.rollback();
      db.sql("ALTER TABLE p DROP COLUMN fax");
      assertThat(source.first(1)).containsExactly(List.of("555"));
      session.rollback();
      db.sql("ALTER TABLE p DROP COLUMN phone, ADD extra TEXT");
      assertThatThrownBy(() -> source.first(1)).hasStackTraceContaining("has just been changed");
    }
  }

  @Test
  void aTableThatWasBeingRewrittenIsNotTakenForEmpty() throws SQLException {
    try (Link link = new Link(people(Engine.POSTGRES), people(Engine.POSTGRES));
        Connection migration = DriverManager.getConnection(link.source.url())) {
      Call call =
          new Call(
              "p",
              TaskXml.response("<Task><SyncTable><Name>p</Name></SyncTable></Task>"),
              null,
              Map.of(),
              header -> null,
              null);
      migration.setAutoCommit(false);
      migration.createStatement().execute("ALTER TABLE p ALTER id TYPE bigint");
      ByteArrayOutputStream body = new ByteArrayOutputStream();
      try (Responder responder = responder(link.source.database())) {
        CompletableFuture<CallOutcome> fetch =
            CompletableFuture.supplyAsync(() -> responder.answer(call, (status, headers) -> body));
        await()
            .until(
                () ->
                    !link.source
                        .rows(
                            "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'p'::regclass")
                        .isEmpty());
        migration.commit();
        assertThat(fetch.join().failure()).hasMessageContaining("rewritten");
      }
      assertThat(body.toString(UTF_8)).doesNotContain("<End");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void aCallerThatReadsNothingHoldsNoLock(Engine engine) throws InterruptedException {
    TestDb db = people(engine);
    db.insert(
        "p (id, phone)",
        IntStream.range(2, 3000).mapToObj(i -> new Object[] {i, "5".repeat(99)}).toList());
    CountDownLatch blocked = new CountDownLatch(1);
    CompletableFuture<Void> reads = new CompletableFuture<>();
    ByteArrayOutputStream slow =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int from, int length) {
            blocked.countDown();
            reads.join();
            super.write(bytes, from, length);
          }
        };
    try (Responder responder = responder(db.database())) {
      CompletableFuture<CallOutcome> fetch =
          CompletableFuture.supplyAsync(() -> responder.answer(CALL, (status, headers) -> slow));
      blocked.await();
      db.sql("DROP TABLE p");
      reads.complete(null);
      assertThat(fetch.join().delivered()).isTrue();
    }
    assertThat(slow.toString(UTF_8)).contains("<End rows=\"2999\"");
  }

  @Test
  void mySqlMarksOnlyWhatItSent() {
    try (Link link = new Link(Engine.freshMySql(), Engine.SQLITE.fresh())) {
      link.both("CREATE TABLE q (id INT PRIMARY KEY, v VARCHAR(9), sent INT DEFAULT 0)");
      QueueTest.twoCallersAndAWriter(link);
    }
  }
}
