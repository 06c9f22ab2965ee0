package rds.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import rds.Words;
import rds.capture.triggers.Tracking.By;
import rds.testing.Engine;
import rds.testing.LoggingServers;
import rds.testing.TestDb;

/**
 * Tracking by log at its limits. Arguments: {@code transaction}, an engine and the rows of one
 * transaction; or {@code retained}, for the WAL that PostgreSQL keeps for a site.
 */
public final class Logged {
  private static final String TABLE = "CREATE TABLE people (id INTEGER PRIMARY KEY)";

  private final TestDb source;
  private final TestDb copy;
  private final Served office;
  private final Figures figures = new Figures();

  private Logged(Engine engine, Served office, Served branch) throws IOException {
    this.office = office;
    source = LoggingServers.fresh(engine).sql(TABLE, "INSERT INTO people VALUES (0)");
    copy = Engine.SQLITE.fresh().sql("PRAGMA journal_mode = WAL", TABLE);
    Live.follow(office, source, By.LOG, branch, copy);
    awaitCopied(0);
  }

  public static void main(String[] args) throws IOException {
    try (Served office = new Served();
        Served branch = new Served()) {
      if (args[0].equals("retained")) {
        new Logged(Engine.POSTGRES, office, branch).retained();
      } else {
        new Logged(Engine.valueOf(args[1].toUpperCase(Locale.ROOT)), office, branch)
            .transaction(Integer.parseInt(args[2]));
      }
    }
  }

  private void transaction(int rows) throws IOException {
    String load =
        source.engine() == Engine.POSTGRES
            ? "COPY people FROM PROGRAM 'seq %d'"
            : "INSERT INTO people SELECT seq FROM seq_1_to_%d";
    source.sql(load.formatted(rows));
    figures.time("copied", () -> awaitCopied(rows));
    assertThat(copy.rows("SELECT count(*) FROM people")).containsExactly("" + (rows + 1));
    assertThat(office.server.output()).doesNotContain("OutOfMemory", "Stopped reading");
    figures.row(
        "Live by log, %s, one transaction of %,d keys"
            .formatted(source.engine().pick("PostgreSQL", "MariaDB", "", ""), rows),
        "copied",
        "");
  }

  private void retained() {
    source.sql("CREATE TABLE busy (v TEXT)");
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    write("serving", "Writing hard to a table that nobody follows", () -> System.nanoTime() > end);
    signal("STOP");
    write("frozen", "Until the slot of a frozen site is gone", () -> kept().isEmpty());
    signal("CONT");
    source.sql("INSERT INTO people VALUES (1)");
    awaitCopied(1);
    await().atMost(Duration.ofMinutes(2)).until(() -> !kept().isEmpty());
    signal("KILL");
    write("killed", "Until the slot of a killed site is gone", () -> kept().isEmpty());
  }

  /** Writes without a pause to a table that nobody follows. */
  private void write(String state, String title, BooleanSupplier done) {
    long before = written();
    long[] most = {0};
    figures.time(
        state,
        () -> {
          while (!done.getAsBoolean()) {
            source.sql(
                "INSERT INTO busy SELECT repeat('x', 1000) FROM generate_series(1, 5000)",
                "TRUNCATE busy");
            kept().forEach(bytes -> most[0] = Math.max(most[0], Long.parseLong(bytes)));
          }
        });
    figures.row(
        title,
        state,
        "WAL written: %s; most kept for RDS: %s"
            .formatted(Words.bytes(written() - before), Words.bytes(most[0])));
  }

  private long written() {
    return Long.parseLong(source.rows("SELECT pg_current_wal_lsn() - '0/0'").get(0));
  }

  /** For each slot, its bytes. */
  private List<String> kept() {
    return source.rows(
        "SELECT coalesce(pg_current_wal_lsn() - restart_lsn, 0) FROM pg_replication_slots");
  }

  private void signal(String name) {
    Served.shell("kill -%s %d".formatted(name, office.server.process.pid()));
  }

  private void awaitCopied(int id) {
    await()
        .atMost(Duration.ofMinutes(10))
        .until(() -> !copy.rows("SELECT 1 FROM people WHERE id = " + id).isEmpty());
  }
}
