package rds.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.Program;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** Kills real runs from the moment that their entries are sealed. -Dkills=N makes more. */
class KillIT {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void theJournalHasARunExactlyIfTheTableDoes(Engine engine) throws Exception {
    TestSite site = new TestSite(folder.resolve("home"));
    try (Link link = new Link(engine)) {
      String schema = "CREATE TABLE t (id INT PRIMARY KEY, n INT)";
      link.both(schema)
          .source
          .insert("t", IntStream.range(0, 500).mapToObj(i -> new Object[] {i, 0}).toList());
      site.request("T", "<Task>" + link.step("t", "id", "") + "</Task>");
      site.ok("run", "T", "--db", link.target.url());
      TestDb store =
          new TestDb(
              Engine.SQLITE,
              "jdbc:sqlite:" + site.home.folder().resolve("store.sqlite") + "?busy_timeout=10000");
      Random random = new Random(1);
      Map<String, Integer> seen = new TreeMap<>();
      for (int run = 2; run < 2 + Integer.getInteger("kills", 3); run++) {
        link.source.sql("UPDATE t SET n = " + run);
        String entry = "SELECT 1 FROM journal_entries WHERE id = " + run;
        String draft = entry + " AND NOT kept";
        try (Program program =
            new Program(
                folder,
                Program.RDS,
                "run",
                "T",
                "--db",
                link.target.url(),
                "--home",
                site.home.folder().toString())) {
          while (program.process.isAlive() && store.rows(entry).isEmpty()) {
            LockSupport.parkNanos(100_000);
          }
          LockSupport.parkNanos(random.nextInt(100_000 << random.nextInt(8)));
          program.process.destroyForcibly();
        }
        boolean inDoubt = !store.rows(draft).isEmpty();
        String number = Integer.toString(run);
        // Showing a run settles it, once its database has ended the transaction.
        await()
            .pollDelay(Duration.ZERO)
            .until(() -> site.rds("runs", number).status() == 0 && store.rows(draft).isEmpty());
        boolean journalled = site.rds("runs", number).out().contains("t updated id=");
        boolean committed = link.target.rows("SELECT DISTINCT n FROM t").equals(List.of(number));
        assertThat(journalled).as("run " + run + " in the journal").isEqualTo(committed);
        seen.merge(
            (inDoubt ? "in doubt, " : "") + (committed ? "committed" : "rolled back"),
            1,
            Integer::sum);
      }
      System.out.println(engine + ": " + seen);
      TestDb rebuilt = engine.fresh().sql(schema);
      site.ok("replay", "--since", "1", "--db", rebuilt.url());
      assertThat(rebuilt.rows("SELECT * FROM t ORDER BY id"))
          .isEqualTo(link.target.rows("SELECT * FROM t ORDER BY id"));
    }
  }
}
