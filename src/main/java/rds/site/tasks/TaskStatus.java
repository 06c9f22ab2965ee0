package rds.site.tasks;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.Words;
import rds.merge.outcome.Outcome;
import rds.site.history.RunRecord;

/**
 * How a request task is doing.
 *
 * @param due when it runs next; null if it is disabled or runs on demand
 * @param last its last run that counts, which no preview or cancelled run does
 * @param running the run that is under way
 * @param failures how many runs have failed since the last that did not
 * @param retrying whether the last failure may pass, so that a quick retry is due
 * @param shortfall the drift that its last run met, or the too many rows that it skipped
 */
public record TaskStatus(
    long id,
    String name,
    boolean enabled,
    Schedule schedule,
    @Nullable Instant due,
    @Nullable RunRecord last,
    @Nullable RunRecord running,
    int failures,
    boolean retrying,
    @Nullable String shortfall) {

  /** How long after its time a run that has not started is overdue. */
  public static final Duration OVERDUE_AFTER = Duration.ofMinutes(2);

  /** The one word that describes a task. */
  public enum State {
    DISABLED,
    FAILING,
    /** Its last run committed, but met drift, skipped too many rows or held conflicts. */
    INCOMPLETE,
    OVERDUE,
    RUNNING,
    NEW,
    PARTIAL,
    OK
  }

  public State state() {
    if (!enabled) {
      return State.DISABLED;
    } else if (failures > 0) {
      return State.FAILING;
    } else if (shortfall != null) {
      return State.INCOMPLETE;
    } else if (running != null) {
      return State.RUNNING;
    } else if (due != null && due.plus(OVERDUE_AFTER).isBefore(Instant.now())) {
      return State.OVERDUE;
    } else if (last == null) {
      return State.NEW;
    }
    return last.status() == RunRecord.Status.PARTIAL ? State.PARTIAL : State.OK;
  }

  /** Whether its last run left conflicts for someone to settle. */
  public boolean holdsConflicts() {
    return shortfall != null && shortfall.contains(Outcome.HELD);
  }

  /** Whether it is due by this time, and no run of it is under way. */
  public boolean isDueBy(Instant time) {
    return due != null && running == null && !due.isAfter(time);
  }

  /** What is wrong and what to do, if the task needs attention. */
  public Optional<String> trouble() {
    return switch (state()) {
      case FAILING -> Optional.ofNullable(last).map(RunRecord::error);
      case INCOMPLETE -> Optional.ofNullable(shortfall);
      case OVERDUE ->
          Optional.of(
              "It fell due "
                  + Words.when(requireNonNull(due))
                  + ". Start the site with \"rds serve\", or raise runs-at-once if it is busy.");
      default -> Optional.empty();
    };
  }
}
