package rds.merge.twoway;

import org.jspecify.annotations.Nullable;
import rds.merge.base.BaseRow;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.base.RowVersions;

/** What the base is to hold for a row, once its decision has been carried out locally. */
record NextBase(RowLayout layout) {
  /** Whether the decision changes the local row. */
  boolean writes(Decision decision) {
    return decision.action() == Decision.Action.MERGE
        && !layout.same(decision.row().local(), decision.merged());
  }

  /**
   * Afterwards the local row differs from its base just where it has edits to send.
   *
   * @param stored the local row as it is now, if the decision {@link #writes}
   */
  BaseRow of(Decision decision, @Nullable RowValues stored) {
    RowVersions row = decision.row();
    return switch (decision.action()) {
      case HOLD, SKIP -> new BaseRow(row.source(), row.ancestor());
      case KEEP_LOCAL -> new BaseRow(null, row.local());
      case MERGE -> writes(decision) ? written(decision, stored) : BaseRow.agreed(row.source());
    };
  }

  /**
   * The base takes values as the table has stored them, so that its spelling is no edit. A write
   * that the table refused thus leaves the old values, and the source's are fetched again.
   */
  private BaseRow written(Decision decision, @Nullable RowValues stored) {
    RowValues merged = decision.merged();
    RowValues source = decision.row().source();
    RowValues local = decision.row().local();
    if (stored == null) {
      return BaseRow.agreed(merged == null ? source : null);
    }
    if (merged == null || source == null) {
      return BaseRow.agreed(stored);
    }
    return BaseRow.agreed(
        RowValues.of(
            source.size(),
            i -> {
              boolean taken = local == null || !layout.same(i, local, merged);
              return (taken ? stored : source).get(i);
            }));
  }
}
