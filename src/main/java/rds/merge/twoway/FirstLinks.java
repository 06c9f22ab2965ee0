package rds.merge.twoway;

import java.util.List;
import java.util.function.IntPredicate;
import rds.merge.Merge;
import rds.merge.TableMerge;
import rds.merge.WriteTransaction;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.base.RowVersions;
import rds.merge.outcome.Outcome;
import rds.merge.plan.MergeTarget;
import rds.spill.ScratchSpace;

/**
 * Does a two-way step's {@code MatchOn} before anything is decided. The linked rows then count as
 * rows that were never synced, and the source's values do not simply replace theirs.
 */
final class FirstLinks {
  private final WriteTransaction transaction;
  private final MergeTarget target;
  private final LocalWrites rows;
  private final TableMerge merge;

  /** Made in the DDL phase. */
  FirstLinks(
      WriteTransaction transaction, MergeTarget target, RowLayout layout, ScratchSpace scratch) {
    this.transaction = transaction;
    this.target = target;
    rows = new LocalWrites(target, layout, scratch);
    // Bad rows come again in the merge itself, which reports them.
    MergeTarget lenient = LocalWrites.targetOf(target).skipping();
    merge = new TableMerge(transaction.session(), "", lenient, rows, scratch);
  }

  void make(Candidates candidates, boolean dryRun) {
    if (!transaction.session().hasRows(target.table().sql() + " WHERE " + target.unkeyed(), 1)) {
      return;
    }
    // Another reference may be to a row that is yet to be written.
    IntPredicate needed =
        i -> target.matchOn().contains(i) || target.fields().get(i).lookup() == null;
    candidates.forEach(
        id -> {
          RowVersions row = candidates.versions(id);
          RowValues source = row.source();
          if (row.ancestor() == null && source != null) {
            rows.write(source, needed);
          }
        });
    if (!rows.isEmpty()) {
      Merge.Rows feed = (first, sinks, locking) -> rows.feed(sinks.get(0));
      new Merge(transaction, List.of(merge), List.of(), feed).link(dryRun);
    }
  }

  Outcome outcome() {
    return merge.outcome();
  }
}
