package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.Threads;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.Program;
import rds.testing.TestDb;

/**
 * Eight writers move money between accounts, which they also open, close and renumber. So any state
 * that holds whole transactions has the same total.
 */
@Timeout(120)
class WritersIT {
  private static final int WRITERS = 8;
  private static final int ACCOUNTS = 20;
  private static final String TOTAL = "SELECT SUM(v) FROM t";

  private final AtomicBoolean writing = new AtomicBoolean(true);

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void theCopyHoldsWholeTransactionsThoughItsRequesterIsKilled(Engine engine, @TempDir Path folder)
      throws Exception {
    try (Link link = new Link(engine)) {
      if (engine == Engine.SQLITE) {
        link.both("PRAGMA journal_mode = WAL");
      }
      link.both("CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER)");
      link.source.insert(
          "t",
          IntStream.range(0, WRITERS * ACCOUNTS).mapToObj(id -> new Object[] {id, 100}).toList());
      // No writer has this account. On MariaDB, losing all of the first rows looks like TRUNCATE.
      link.source.sql("INSERT INTO t VALUES (-1, 0)");
      FollowSuite.tracking(link.source, all -> all.track("t", List.of()));
      String url =
          link.serve("t", "<SyncTable><Name>t</Name><Key>id</Key><Track>t</Track></SyncTable>");
      String step = Link.step(url, "t", "id", FollowSuite.DELETE);
      Files.writeString(folder.resolve("task.xml"), "<Task>" + step + "</Task>");
      String[] run = {
        "RDS_HOME=" + folder.resolve("home"),
        Program.RDS,
        "run",
        "task.xml",
        "--db",
        link.target.url()
      };
      try (Program first = new Program(folder, run)) {
        first.ends(0);
      }
      List<String> compared = link.target.rows("SELECT compared FROM rds_positions");
      List<String> total = link.target.rows(TOTAL);

      List<CompletableFuture<Integer>> writers =
          IntStream.range(0, WRITERS)
              .mapToObj(number -> Threads.start("writer", () -> write(link.source, number)))
              .toList();
      CompletableFuture<Set<List<String>>> totals =
          Threads.start("reader", () -> totals(link.target));
      Random random = new Random(1);
      try (Connection slowest = DriverManager.getConnection(link.source.url());
          Statement sql = slowest.createStatement()) {
        if (engine == Engine.POSTGRES) {
          // A lock that tracking made writers share would be held from here to the end.
          slowest.setAutoCommit(false);
          sql.execute("INSERT INTO t VALUES (-2, 0)");
        }
        for (int kill = 0; kill < 4; kill++) {
          int answered = link.answers.size();
          try (Program killed = new Program(folder, run)) {
            // The description, and then the rows: from here on it merges and commits.
            await()
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofMinutes(1))
                .until(() -> link.answers.size() >= answered + 2 || !killed.process.isAlive());
            Thread.sleep(random.nextInt(200));
          }
          for (int i = 0; i < 5; i++) {
            link.sync(step);
          }
        }
      } finally {
        writing.set(false);
      }
      assertThat(writers.stream().mapToInt(Threads::join).sum()).isGreaterThan(50);
      link.sync(step);

      assertThat(Threads.join(totals)).containsExactly(total);
      assertThat(link.target.rows("SELECT * FROM t ORDER BY id"))
          .isEqualTo(link.source.rows("SELECT * FROM t ORDER BY id"));
      assertThat(link.target.rows("SELECT compared FROM rds_positions")).isEqualTo(compared);
    }
  }

  private Set<List<String>> totals(TestDb copy) {
    Set<List<String>> seen = new HashSet<>();
    while (writing.get()) {
      seen.add(copy.rows(TOTAL));
      LockSupport.parkNanos(10_000_000);
    }
    return seen;
  }

  /**
   * No two writers share a row, so a wait for a lock would be tracking's doing, and is an error.
   * PostgreSQL gets some time, since its limit also counts the moments in which a table's file
   * grows.
   */
  private int write(TestDb source, int number) {
    Random random = new Random(number);
    List<Integer> own =
        new ArrayList<>(IntStream.range(0, ACCOUNTS).mapToObj(i -> i * WRITERS + number).toList());
    int fresh = ACCOUNTS * WRITERS + number;
    int commits = 0;
    try (Connection connection = DriverManager.getConnection(source.url());
        Statement sql = connection.createStatement()) {
      sql.execute(
          source
              .engine()
              .pick(
                  "SET lock_timeout = '5s'",
                  "SET innodb_lock_wait_timeout = 0",
                  "PRAGMA busy_timeout = 60000",
                  ""));
      connection.setAutoCommit(false);
      for (; writing.get(); fresh += 2 * WRITERS) {
        Collections.shuffle(own, random);
        sql.execute("UPDATE t SET v = v - 7 WHERE id = " + own.get(0));
        sql.execute("UPDATE t SET id = %d WHERE id = %d".formatted(fresh, own.get(1)));
        int balance;
        try (ResultSet row = sql.executeQuery("SELECT v FROM t WHERE id = " + own.get(2))) {
          row.next();
          balance = row.getInt(1);
        }
        sql.execute("DELETE FROM t WHERE id = " + own.get(2));
        boolean alone = source.engine() == Engine.SQLITE;
        Thread.sleep(alone ? 1 : random.nextInt(10) == 0 ? 300 : random.nextInt(20));
        sql.execute("INSERT INTO t VALUES (%d, %d)".formatted(fresh + WRITERS, balance + 7));
        if (random.nextInt(5) == 0) {
          connection.rollback();
        } else {
          connection.commit();
          own.set(1, fresh);
          own.set(2, fresh + WRITERS);
          commits++;
        }
        Thread.sleep(random.nextInt(alone ? 200 : 20));
      }
      return commits;
    } catch (SQLException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
