package rds.generator;

import static rds.generator.Feature.QUEUE;
import static rds.generator.Feature.SKIP_BAD_ROWS;
import static rds.generator.Feature.SOURCE_FILTER;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import rds.generator.DatabaseState.Difference;

/** Judges a case's runs by what both databases held before and after each. */
final class RunOracle {
  /**
   * One run.
   *
   * @param sources each state that the source's application left while the run lasted
   */
  record Observation(
      List<DatabaseState> sources,
      DatabaseState sourceAfter,
      DatabaseState before,
      DatabaseState after,
      RunResult result) {}

  private final CaseModel model;
  private final CaseStatistics statistics;

  /** The queue's rows that have reached the copy, whether or not it still has them. */
  private final Set<String> delivered = new HashSet<>();

  RunOracle(CaseModel model, CaseStatistics statistics) {
    this.model = model;
    this.statistics = statistics;
  }

  void check(Observation run) {
    RunResult result = run.result();
    Set<String> obstacles = new TreeSet<>();
    for (DatabaseState source : run.sources()) {
      obstacles.addAll(Obstacles.of(model, expected(run, source, Set.of()), source));
    }
    statistics.count("run: exit " + result.exit());
    obstacles.forEach(obstacle -> statistics.count("obstacle: " + obstacle));
    checkStatus(result, obstacles);
    if (result.failed()) {
      DatabaseState.requireNone(run.before().differences(run.after()), "after exit 1");
      requireSourceKept(lastSource(run), run);
    } else {
      checkRows(run);
      checkQueue(run);
      checkCounts(run);
    }
  }

  /** Such rows arrive from the responder's store, even if a restore takes them from the source. */
  boolean awaitsQueuedRows(DatabaseState source) {
    return source.tables().getOrDefault("queue", List.of()).stream()
        .anyMatch(row -> isMarked(row) && !delivered.contains(row.get("id")));
  }

  /** The source has forgotten some of what it sent, and may send it again. */
  void sourceRestored(DatabaseState source) {
    delivered.retainAll(
        source.tables().getOrDefault("queue", List.of()).stream()
            .filter(RunOracle::isMarked)
            .map(row -> row.get("id"))
            .toList());
  }

  private void checkStatus(RunResult result, Set<String> obstacles) {
    boolean drift = model.tables.stream().anyMatch(table -> !table.stale.isEmpty());
    if (obstacles.isEmpty() && result.failed()) {
      throw new Violation("a run that must load failed: " + Violation.gist(result.error()), result);
    } else if (obstacles.isEmpty() && !result.badRows().isEmpty()) {
      throw new Violation("a run that must load skipped rows", result);
    } else if (result.failed()
        && model.tables.stream().allMatch(table -> table.has(SKIP_BAD_ROWS))
        && !result.error().contains("neither completed nor skipped")
        && !isLeftToTheCommit(result)) {
      throw new Violation(
          "a run that must skip failed: " + Violation.gist(result.error()), obstacles);
    } else if (!result.failed() && (result.exit() == 3) != (drift || !result.badRows().isEmpty())) {
      throw new Violation(
          "exit " + result.exit() + (drift ? " with" : " without") + " drift", result);
    }
  }

  /** Under row security a login cannot check a deferred foreign key, so the commit does. */
  private boolean isLeftToTheCommit(RunResult result) {
    return model.plainLogin
        && model.has(Feature.ROW_POLICY)
        && result.error().matches("Committing failed.*violates foreign key.*");
  }

  /** The copy must be right for one of the states that the source had. */
  private void checkRows(Observation run) {
    record Candidate(List<Difference> differences, List<String> conflicts, DatabaseState source) {}
    Set<String> badRows = run.result().badRows();
    Candidate nearest =
        run.sources().stream()
            .map(
                source -> {
                  ExpectedCopy expected = expected(run, source, badRows);
                  DatabaseState sourceAfter = lastSource(run).copy();
                  new WrittenBack(model, sourceAfter, expected.state).expect(run.after(), badRows);
                  return new Candidate(expected.differences(), expected.conflicts, sourceAfter);
                })
            .min(Comparator.comparing(each -> each.differences().size() + each.conflicts().size()))
            .orElseThrow();
    String when = "after exit " + run.result().exit();
    DatabaseState.requireNone(nearest.differences(), when);
    if (nearest.conflicts().contains(ExpectedCopy.KEY_TAKEN)) {
      throw new Violation(when + ", a row was neither stored nor reported", ExpectedCopy.KEY_TAKEN);
    }
    requireSourceKept(nearest.source(), run);
  }

  private static void checkCounts(Observation run) {
    if (run.result().growth() != run.after().size() - run.before().size()
        || (run.result().changed() == 0) != run.before().differences(run.after()).isEmpty()) {
      throw new Violation(
          "the counts are not what the database did", run.before().differences(run.after()));
    }
  }

  private static void requireSourceKept(DatabaseState expected, Observation run) {
    DatabaseState.requireNone(
        expected.differences(run.sourceAfter()).stream()
            .filter(difference -> !difference.column().equals("sent"))
            .toList(),
        "at the source");
  }

  /** What the queue held at the start has been sent. That it arrived is checked with the rows. */
  private void checkQueue(Observation run) {
    for (TableModel table : model.tables) {
      if (table.has(QUEUE)) {
        queued(table, run).forEach(row -> delivered.add(row.get("id")));
        if (!run.sources().get(0).rows(table).stream()
            .allMatch(row -> delivered.contains(row.get("id")))) {
          throw new Violation("a queued row was not marked as sent", run.sourceAfter().rows(table));
        }
      }
    }
  }

  private ExpectedCopy expected(Observation run, DatabaseState source, Set<String> badRows) {
    DatabaseState sent = source.copy();
    for (TableModel table : model.tables) {
      if (table.has(QUEUE)) {
        sent.tables().put(table.name, queued(table, run).toList());
      } else if (table.has(SOURCE_FILTER)) {
        sent.rows(table)
            .removeIf(row -> Integer.parseInt(row.get("amount")) % CaseTasks.HIDDEN_MULTIPLE == 0);
      }
    }
    return new ExpectedCopy(model, sent, run.before(), run.after(), badRows);
  }

  /** The marked rows that have yet to arrive, and any that came again. */
  private Stream<Map<String, String>> queued(TableModel queue, Observation run) {
    List<String> stored = run.after().rows(queue).stream().map(row -> row.get("id")).toList();
    return run.sourceAfter().rows(queue).stream()
        .filter(RunOracle::isMarked)
        .filter(row -> !delivered.contains(row.get("id")) || stored.contains(row.get("id")));
  }

  private static boolean isMarked(Map<String, String> row) {
    return row.get("sent").equals("1");
  }

  private static DatabaseState lastSource(Observation run) {
    return run.sources().get(run.sources().size() - 1);
  }
}
