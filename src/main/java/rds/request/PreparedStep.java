package rds.request;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.feed.Feed;
import rds.merge.TableMerge;
import rds.merge.outcome.Outcome;
import rds.merge.plan.MergeTarget;
import rds.merge.twoway.TwoWayTable;
import rds.request.select.RowSelection;
import rds.task.PullStep;

/**
 * A step whose table is ready for its rows.
 *
 * @param twoWay present if it decides what the merge gets
 */
record PreparedStep(
    PullStep step,
    Feed feed,
    MergeTarget target,
    RowSelection rows,
    TableMerge merge,
    @Nullable TwoWayTable twoWay) {
  Outcome outcome() {
    return twoWay == null ? merge.outcome() : twoWay.outcome();
  }

  List<String> warnings() {
    return twoWay == null ? merge.warnings() : twoWay.warnings();
  }

  /** Whether the run found nothing to do, in either direction. */
  boolean wasEqual() {
    Outcome done = outcome();
    return done.changed() + done.skipped() + done.duplicates() == 0
        && (twoWay == null || twoWay.isAtRest());
  }
}
