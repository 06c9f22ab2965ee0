package rds.generator.branches;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.request.Requester;
import rds.testing.Engine;
import rds.testing.Web;

/** Plays random histories of an office and three branches. Its options are in docs/faults.md. */
class BranchesGeneratorTest {
  private static final Path FAILED_CASES = Path.of("target", "generator");

  private final long firstSeed = Long.getLong("generator.seed", 1);
  private final int cases = Integer.getInteger("generator.cases", 12);
  private final List<Engine> engines =
      Stream.of(System.getProperty("generator.engines", "postgres,mariadb,sqlite").split(","))
          .map(name -> Engine.valueOf(name.toUpperCase(Locale.ROOT)))
          .toList();

  private final Web web = new Web();
  private final Map<String, SiteDatabase> databases = new HashMap<>();
  private final Map<String, Requester> requesters = new HashMap<>();
  private final Map<Engine, Office> offices = new HashMap<>();
  private final Map<String, Integer> counts = new ConcurrentSkipListMap<>();

  @TempDir Path folder;

  @Test
  void allSitesConvergeAndNoEditIsLost() throws IOException {
    List<Long> failed = new ArrayList<>();
    for (long seed = firstSeed; seed < firstSeed + cases; seed++) {
      if (!play(seed)) {
        failed.add(seed);
      }
      if ((seed - firstSeed + 1) % 100 == 0) {
        System.out.printf("%d cases, %d failed\n", seed - firstSeed + 1, failed.size());
      }
    }
    System.out.printf("%d cases from seed %d: %s\n", cases, firstSeed, counts);
    assertThat(failed).as("failed cases, whose scripts are in " + FAILED_CASES).isEmpty();
  }

  @AfterEach
  void close() {
    web.close();
    requesters.values().forEach(Requester::close);
    offices.values().forEach(Office::close);
    databases.values().forEach(SiteDatabase::close);
  }

  private boolean play(long seed) throws IOException {
    // Random's first numbers are alike for neighbouring seeds.
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Engine engine = engines.get(random.nextInt(engines.size()));
    SiteDatabase head =
        databases.computeIfAbsent("office" + engine, any -> new SiteDatabase(engine, true));
    Office office =
        offices.computeIfAbsent(engine, any -> new Office(head, folder.resolve("office" + engine)));
    List<BranchesCase.Site> sites =
        IntStream.range(0, 3)
            .mapToObj(i -> branch(i, engines.get(random.nextInt(engines.size()))))
            .toList();
    BranchesCase history = new BranchesCase(random, web, office, head, sites, counts);
    try {
      history.play();
      return true;
    } catch (AssertionError | RuntimeException e) {
      String script = "Seed %d: %s\nFAILED: %s\n".formatted(seed, history.oracle.transcript(), e);
      Files.writeString(
          Files.createDirectories(FAILED_CASES).resolve("branches-" + seed + ".txt"),
          script + List.of(e.getStackTrace()).subList(0, 8));
      System.out.printf("Seed %d FAILED: %.200s\n", seed, e.toString().replace('\n', ' '));
      office.network = write -> Office.Fate.ANSWERED;
      office.deliverLate();
      databases.values().forEach(SiteDatabase::revive);
      return false;
    }
  }

  private BranchesCase.Site branch(int number, Engine engine) {
    String name = "branch" + number + engine;
    SiteDatabase site = databases.computeIfAbsent(name, any -> new SiteDatabase(engine, false));
    return new BranchesCase.Site(
        site,
        requesters.computeIfAbsent(
            name,
            any ->
                new Requester(
                    db -> site.database,
                    content -> Optional.empty(),
                    List::of,
                    folder.resolve(name))));
  }
}
