package rds.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import rds.site.Words;
import rds.testing.Engine;
import rds.testing.Servers;
import rds.testing.TestDb;

/**
 * Makes one-row live runs between two served sites on PostgreSQL, one after another. It tells what
 * they leave in the copy's home, and whether the last are as fast as the first. Argument: the runs.
 */
public final class Growth {
  private static final int ROWS = 1000;

  private Growth() {}

  public static void main(String[] args) throws IOException, SQLException {
    int runs = args.length > 0 ? Integer.parseInt(args[0]) : 100_000;
    Servers.Server server = Servers.startPostgres();
    People source = Live.people(server, "office");
    People copy = Live.people(server, "branch");
    source.fill(1, ROWS);
    copy.fill(1, ROWS);
    try (Served office = new Served();
        Served branch = new Served();
        Connection writer = DriverManager.getConnection(source.db().url());
        Connection reader = DriverManager.getConnection(copy.db().url())) {
      Live.follow(office, source.db(), branch, copy.db());
      Live live = new Live(writer, reader);
      Figures figures = new Figures();
      // The first twentieth only warms the sites.
      int sample = runs / 20;
      for (int run = 0; run < runs; run++) {
        int id = 1 + run % ROWS;
        figures.add(
            run >= runs - sample ? "last" : run / sample == 1 ? "first" : "other",
            live.change("id = " + id, id));
      }
      assertThat(copy.fingerprint()).isEqualTo(source.fingerprint());
      figures.row(
          "The last of %,d one-row live runs".formatted(runs),
          List.of("last"),
          "first",
          left(branch.site.home.folder(), runs));
    }
  }

  private static String left(Path home, int runs) throws IOException {
    long inStore =
        Long.parseLong(
            new TestDb(Engine.SQLITE, "jdbc:sqlite:" + home.resolve("store.sqlite"))
                .rows("SELECT sum(pgsize) FROM dbstat WHERE name LIKE '%journal%'")
                .get(0));
    List<Path> files = files(home);
    return "journal: %d bytes a run; the home: %s in %d files"
        .formatted(
            (inStore + bytes(files(home.resolve("journal")))) / runs,
            Words.bytes(bytes(files)),
            files.size());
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
