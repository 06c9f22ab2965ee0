package rds.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import rds.Words;
import rds.capture.triggers.Tracking.By;
import rds.testing.Engine;
import rds.testing.Servers;
import rds.testing.TestDb;

/**
 * Makes one-row live runs between two served sites on PostgreSQL, one after another. It tells what
 * they leave in the copy's home, and whether the last are as fast as the first.
 *
 * <p>Arguments: the runs; and how many of them to make, by default all. The others are copies of
 * those in the copy's store, added halfway, since 100,000 real ones take most of an hour.
 */
public final class Growth {
  private static final int ROWS = 1000;

  private Growth() {}

  public static void main(String[] args) throws IOException, SQLException {
    int runs = args.length > 0 ? Integer.parseInt(args[0]) : 100_000;
    int made = args.length > 1 ? Integer.parseInt(args[1]) : runs;
    Servers.Server server = Servers.startPostgres();
    People source = Live.people(server, "office");
    People copy = Live.people(server, "branch");
    source.fill(1, ROWS);
    copy.fill(1, ROWS);
    try (Served office = new Served();
        Served branch = new Served();
        Connection writer = DriverManager.getConnection(source.db().url());
        Connection reader = DriverManager.getConnection(copy.db().url())) {
      Live.follow(office, source.db(), By.TRIGGERS, branch, copy.db());
      Live live = new Live(writer, reader);
      Figures figures = new Figures();
      Path home = branch.site.home.folder();
      TestDb store =
          new TestDb(
              Engine.SQLITE, "jdbc:sqlite:" + home.resolve("store.sqlite") + "?busy_timeout=30000");
      // The first eighth only warms the sites.
      int sample = made / 8;
      for (int run = 0; run < made; run++) {
        if (run == made / 2 && made < runs) {
          copyRuns(store, runs - made);
        }
        int id = 1 + run % ROWS;
        figures.add(
            run >= made - sample ? "last" : run / sample == 1 ? "first" : "other",
            live.change("id = " + id, id));
      }
      assertThat(copy.fingerprint()).isEqualTo(source.fingerprint());
      figures.row(
          "The last of %,d one-row live runs".formatted(runs)
              + (made < runs ? " (%,d made, the others copied)".formatted(made) : ""),
          List.of("last"),
          "first",
          left(home, store));
    }
  }

  /** Adds so many copies of the last journalled run to the history and the journal. */
  private static void copyRuns(TestDb store, int copies) throws SQLException {
    try (Connection connection = DriverManager.getConnection(store.url());
        Statement sql = connection.createStatement()) {
      sql.execute("BEGIN IMMEDIATE");
      sql.execute(
          """
          CREATE TEMP TABLE copies AS WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < %d)
          SELECT i + (SELECT max(id) FROM runs) AS number,
            (SELECT max(id) FROM runs WHERE status = 'OK' AND changed = 1) AS model FROM n"""
              .formatted(copies));
      for (String table : List.of("runs", "run_steps", "journal_entries")) {
        List<String> columns = store.rows("SELECT name FROM pragma_table_info('" + table + "')");
        sql.execute(
            "INSERT INTO %s SELECT number, %s FROM copies JOIN %1$s ON %s = model"
                .formatted(
                    table, String.join(", ", columns.subList(1, columns.size())), columns.get(0)));
      }
      sql.execute("COMMIT");
    }
  }

  private static String left(Path home, TestDb store) throws IOException {
    long runs = number(store, "SELECT count(*) FROM runs WHERE changed > 0");
    long inStore = number(store, "SELECT sum(pgsize) FROM dbstat WHERE name LIKE '%journal%'");
    List<Path> files = files(home);
    return "journal: %d bytes a run; the home: %s in %d files"
        .formatted(
            (inStore + bytes(files(home.resolve("journal")))) / runs,
            Words.bytes(bytes(files)),
            files.size());
  }

  private static long number(TestDb store, String sql) {
    return Long.parseLong(store.rows(sql).get(0));
  }

  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  private static long bytes(List<Path> files) {
    return files.stream().mapToLong(file -> file.toFile().length()).sum();
  }
}
