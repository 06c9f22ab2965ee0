package rds.merge.twoway;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.merge.base.Conflict;
import rds.merge.base.RowValues;
import rds.merge.base.RowVersions;
import rds.merge.base.Side;

/**
 * What becomes of one row.
 *
 * @param merged the row that both sides are to have, if it is to be merged; null for none
 */
record Decision(
    RowVersions row, Action action, @Nullable RowValues merged, List<Contested> contested) {

  enum Action {
    MERGE,
    /** Both sides stay as they are, until a conflict of this row or of another is settled. */
    HOLD,
    /** The source lacks it, and it is neither sent nor deleted. */
    KEEP_LOCAL,
    /** It has left the step's criteria here, or cannot be stored as the source has it. */
    SKIP
  }

  /** A conflict, and the side that wins it, if one does. */
  record Contested(Conflict conflict, @Nullable Side kept) {}

  static Decision of(RowVersions row, Action action) {
    return new Decision(row, action, null, List.of());
  }

  static Decision merging(RowVersions row, @Nullable RowValues merged) {
    return new Decision(row, Action.MERGE, merged, List.of());
  }

  boolean isHeld() {
    return action == Action.HOLD;
  }

  /** Whether neither side is to have the row. */
  boolean removes() {
    return action == Action.MERGE && merged == null;
  }

  Decision held() {
    return new Decision(row, Action.HOLD, null, contested);
  }
}
