package rds.request;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.merge.plan.MergeTarget;
import rds.request.select.ChangedRows;
import rds.request.select.Comparison;
import rds.request.select.RowSelection;
import rds.task.PullStep;

/**
 * Checks steps' skipped rows against their {@code MaxSkip}. A share is of all the source's rows,
 * though a step that compares or follows changes receives only a few.
 */
final class SkippedRows {
  private final Map<PullStep, Long> sourceRows = new HashMap<>();

  /** Learns how many rows the step's source has. Called before the commit. */
  void measure(
      PullStep step, Outcome merged, RowSelection rows, MergeTarget target, Session session) {
    long total = merged.received();
    if (rows instanceof Comparison comparison) {
      total = Math.max(total, comparison.sourceRows());
    } else if (rows instanceof ChangedRows && !step.maxSkip().allows(merged.skipped(), total)) {
      // A change log does not say how many rows there are, and the copy has about as many.
      total = Math.max(total, session.count("SELECT COUNT(*) FROM " + target.covered()));
    }
    sourceRows.put(step, total);
  }

  /** The step's whole outcome, in which the rows that could not be written back count too. */
  Outcome check(PullStep step, Outcome merged, Outcome whole) {
    if (!sourceRows.containsKey(step)) {
      return whole;
    }
    long total = sourceRows.get(step) + whole.sent() + whole.skipped() - merged.skipped();
    return step.maxSkip().allows(whole.skipped(), total)
        ? whole
        : whole.withTooManySkipped(
            String.format(
                Locale.ROOT,
                "The last run skipped %,d of %,d rows for %s. Mend the bad rows, or allow that many with <MaxSkip>.",
                whole.skipped(),
                total,
                whole.table()));
  }
}
