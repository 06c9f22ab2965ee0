package rds.generator;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.capture.triggers.Tracking.By;
import rds.testing.Engine;

/** Plays random cases. Its options are in docs/faults.md. */
class GeneratorTest {
  private static final Path FAILED_CASES = Path.of("target", "generator");

  private final long firstSeed = Long.getLong("generator.seed", 1);
  private final int cases = Integer.getInteger("generator.cases", 60);
  private final List<Engine> engines =
      option("generator.engines", "postgres,mariadb,sqlite").map(Engine::valueOf).toList();
  private final List<By> ways = option("generator.by", "triggers,log").map(By::valueOf).toList();
  private final Set<Feature> with =
      option("generator.with", "").map(Feature::valueOf).collect(toSet());
  private final Set<Feature> without =
      option("generator.without", "").map(Feature::valueOf).collect(toSet());
  private final CaseStatistics statistics = new CaseStatistics();

  @Test
  void everyRunKeepsItsPromises(@TempDir Path folder) throws IOException, InterruptedException {
    SitePair sites = new SitePair(folder.resolve("first"), engines);
    long[] seeds = seeds();
    for (long seed : seeds) {
      if (!play(seed, sites)) {
        // The run that hangs still holds its locks.
        sites = new SitePair(folder.resolve("after" + seed), engines);
      }
    }
    sites.close();
    System.out.printf(
        "%d cases from seed %d\n%s\n%s",
        seeds.length, seeds[0], statistics.counts(), statistics.failures());
    assertThat(statistics.failures())
        .as("failed cases, whose scripts are in " + FAILED_CASES)
        .isEmpty();
  }

  private long[] seeds() {
    long[] listed = option("generator.seeds", "").mapToLong(Long::parseLong).toArray();
    return listed.length > 0 ? listed : LongStream.range(firstSeed, firstSeed + cases).toArray();
  }

  /** Says whether the case came to an end, well or not. */
  private boolean play(long seed, SitePair sites) throws IOException, InterruptedException {
    Dice dice = new Dice(seed, with, without);
    Engine source = dice.pick(engines);
    Engine copy = dice.pick(engines);
    String name = "case" + seed;
    sites.by = source == Engine.SQLITE ? By.TRIGGERS : ways.get(Math.floorMod(seed, ways.size()));
    Consumer<Transcript> history =
        dice.use(Feature.WHOLE_DATABASE)
            ? new DatabaseCase(name, source, copy, dice, sites, statistics)::play
            : new CaseHistory(
                    new CaseTasks(new CaseModel(dice, source, copy), name), dice, sites, statistics)
                ::play;
    Transcript transcript = new Transcript();
    FutureTask<Void> playing = new FutureTask<>(() -> history.accept(transcript), null);
    Thread thread = new Thread(playing, "case " + seed);
    thread.setDaemon(true);
    thread.start();
    Violation violation = null;
    try {
      playing.get(1, TimeUnit.MINUTES);
    } catch (ExecutionException e) {
      violation =
          violation(
              e.getCause() instanceof CompletionException ? e.getCause().getCause() : e.getCause());
    } catch (TimeoutException e) {
      violation = new Violation("the case hangs", ownFrames(thread.getStackTrace()));
    }
    List<String> traits = new ArrayList<>(List.of("from " + source, "to " + copy));
    dice.used.forEach(feature -> traits.add(feature.name()));
    if (dice.used.contains(Feature.TRACK)) {
      traits.add("tracked by " + sites.by.word());
    }
    traits.forEach(trait -> statistics.count("case: " + trait));
    if (violation != null) {
      String script =
          "Seed %d: %s\n%s\nFAILED: %s\n"
              .formatted(seed, traits, transcript, violation.getMessage());
      Files.writeString(Files.createDirectories(FAILED_CASES).resolve(seed + ".txt"), script);
      boolean isNew = statistics.addFailure(violation.kind, seed, traits);
      System.out.println(isNew ? script : "Seed " + seed + " FAILED: " + violation.kind);
    }
    return playing.isDone();
  }

  private static Violation violation(Throwable thrown) {
    return thrown instanceof Violation violation
        ? violation
        : new Violation(
            "the case could not go on: " + Violation.gist(thrown.toString()),
            thrown + "\n" + thrown.getCause() + "\n" + ownFrames(thrown.getStackTrace()));
  }

  private static List<StackTraceElement> ownFrames(StackTraceElement[] stack) {
    return Stream.of(stack)
        .filter(frame -> frame.getClassName().startsWith("rds."))
        .limit(12)
        .toList();
  }

  private static Stream<String> option(String name, String otherwise) {
    return Stream.of(System.getProperty(name, otherwise).toUpperCase(Locale.ROOT).split(","))
        .filter(item -> !item.isEmpty());
  }
}
