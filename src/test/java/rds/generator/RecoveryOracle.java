package rds.generator;

import static rds.generator.Feature.MATCH_ON;
import static rds.generator.Feature.REWRITING_TRIGGER;
import static rds.generator.Feature.ROW_POLICY;
import static rds.generator.Feature.WRITE_BACK;

import java.util.ArrayList;
import java.util.List;
import rds.generator.DatabaseState.Difference;

/** Undoes and replays the runs since the copy was last edited, and judges the whole database. */
final class RecoveryOracle {
  private record PastRun(List<Long> ids, DatabaseState before, DatabaseState after) {}

  private final CaseModel model;
  private final SitePair sites;
  private final LiveDatabase copy;
  private final CaseStatistics statistics;
  private final List<PastRun> runs = new ArrayList<>();

  /** The copy before the first of the runs, or null. */
  private DatabaseDump backup;

  RecoveryOracle(CaseModel model, SitePair sites, LiveDatabase copy, CaseStatistics statistics) {
    this.model = model;
    this.sites = sites;
    this.copy = copy;
    this.statistics = statistics;
  }

  boolean hasRuns() {
    return !runs.isEmpty();
  }

  /** Call before each run of a case that may replay. */
  void keepBackup() {
    if (backup == null) {
      backup = new DatabaseDump(copy);
    }
  }

  void add(RunOracle.Observation run) {
    if (!run.result().journalled().isEmpty()) {
      runs.add(new PastRun(run.result().journalled(), run.before(), run.after()));
    }
  }

  /** Something other than a run has changed the copy. */
  void forget() {
    runs.clear();
    backup = null;
  }

  /** Undoing the runs in reverse must pass through each earlier state. */
  void undoAll() {
    for (int i = runs.size() - 1; i >= 0 && undo(runs.get(i), mayRefuse()); i--) {
      DatabaseState.requireNone(differences(runs.get(i).before(), copy.state()), "after undo");
    }
    forget();
  }

  /** An undo may refuse after the application's edits, but must never lose one. */
  void undoAfter(Runnable edits) {
    PastRun run = runs.get(runs.size() - 1);
    edits.run();
    DatabaseState edited = copy.state();
    if (undo(run, true)) {
      List<Difference> byRun = run.before().differences(run.after());
      List<Difference> byApplication = differences(run.after(), edited);
      DatabaseState.requireNone(
          differences(edited, copy.state()).stream()
              .filter(undone -> !overlaps(byRun, undone) || overlaps(byApplication, undone))
              .toList(),
          "after edits and undo");
    }
    forget();
  }

  /** A replay onto the backup must give the database as the runs left it. */
  void replay() {
    DatabaseState left = copy.state();
    backup.restore();
    DatabaseState restored = copy.state();
    if (succeeded("replay", sites.replay(runs.get(0).ids().get(0)), restored, mayRefuse())) {
      DatabaseState.requireNone(differences(left, copy.state()), "after replay");
    } else {
      forget();
    }
  }

  private boolean undo(PastRun run, boolean mayRefuse) {
    for (int i = run.ids().size() - 1; i >= 0; i--) {
      DatabaseState before = copy.state();
      if (!succeeded("undo", sites.undo(run.ids().get(i)), before, mayRefuse)) {
        return false;
      }
    }
    return true;
  }

  private boolean succeeded(
      String command, RunResult result, DatabaseState before, boolean mayRefuse) {
    statistics.count(command + ": exit " + result.exit());
    if (result.exit() == 0) {
      return true;
    } else if (!mayRefuse) {
      throw new Violation(command + " was refused: " + Violation.gist(result.error()), result);
    }
    DatabaseState.requireNone(before.differences(copy.state()), "after a refused " + command);
    return false;
  }

  private boolean mayRefuse() {
    return model.has(ROW_POLICY)
        || (!model.canSuppressTriggers() && model.tables.stream().anyMatch(model::hasTriggers));
  }

  /** A trigger that cannot be suppressed counts the undo's and the replay's own writes too. */
  private List<Difference> differences(DatabaseState expected, DatabaseState actual) {
    return expected.differences(actual).stream()
        .filter(each -> model.canSuppressTriggers() || !isStamp(each))
        .toList();
  }

  /** An update that stores only a key leaves the amount to the trigger that rewrites it. */
  private boolean isStamp(Difference difference) {
    return difference.column().equals("touched")
        || (difference.column().equals("amount")
            && model.tables.stream()
                .filter(table -> table.name.equals(difference.table()))
                .anyMatch(
                    table -> table.has(REWRITING_TRIGGER) && table.has(MATCH_ON, WRITE_BACK)));
  }

  private static boolean overlaps(List<Difference> changes, Difference other) {
    return changes.stream()
        .filter(change -> change.table().equals(other.table()) && change.row().equals(other.row()))
        .anyMatch(
            change ->
                change.column().equals(other.column())
                    || change.isWholeRow()
                    || other.isWholeRow());
  }
}
