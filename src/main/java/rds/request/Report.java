package rds.request;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.merge.outcome.Outcome;

/**
 * The result of one run.
 *
 * @param failure why it failed, in which case no row changed, unless it is {@code UNFINISHED}
 * @param bytes sent and received on the wire
 * @param steps one for each sync step; after a failure, only what was received and the bad rows
 */
public record Report(
    @Nullable Failure failure,
    long bytes,
    long millis,
    List<Outcome> steps,
    List<String> warnings) {

  /** How a run ended. */
  public enum Status {
    OK,
    /** Done, but bad rows were skipped, conflicts are held, or a column has drifted. */
    PARTIAL,
    FAILED
  }

  /** A sentence for each column that was copied, and that its source no longer sends. */
  public List<String> drift() {
    return steps.stream().flatMap(step -> step.drift().stream()).toList();
  }

  public Status status() {
    if (failure != null) {
      return Status.FAILED;
    }
    return steps.stream().anyMatch(step -> step.skipped() > 0 || step.holdsConflicts())
            || !drift().isEmpty()
        ? Status.PARTIAL
        : Status.OK;
  }

  public void throwFailure() {
    if (failure != null) {
      throw failure;
    }
  }
}
