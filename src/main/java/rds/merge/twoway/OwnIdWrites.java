package rds.merge.twoway;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.IntStream;
import rds.database.schema.TableColumn;
import rds.merge.Patch;
import rds.merge.WriteTransaction;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.spill.LongMap;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.value.Row;

/** The writes that find rows by a table's own id, since they have no key or are to lose it. */
final class OwnIdWrites {
  final TableColumn ownId;
  private final Patch patch;
  private final Spool droppedFirst;
  private final Spool droppedLast;
  private final LongMap unlinked;
  private final Spool unlinkedIds;
  private final MergeTarget byId;
  private final List<Patch.Step> unlinking;

  /** Made in the DDL phase. */
  OwnIdWrites(
      WriteTransaction transaction, MergeTarget target, TableColumn ownId, ScratchSpace scratch) {
    this.ownId = ownId;
    patch = new Patch(transaction, scratch, false);
    droppedFirst = scratch.spool();
    droppedLast = scratch.spool();
    unlinked = new LongMap(scratch);
    unlinkedIds = scratch.spool();
    byId = byId(target, ownId);
    unlinking =
        List.of(
            new Patch.Step(
                Patch.Action.AMEND,
                byId(target, ownId, target.key().get(0)),
                unlinkedIds::forEach));
    if (!transaction.session().dialect().hasTemporaryTables()) {
      patch.prepare(dropping(droppedFirst));
      patch.prepare(unlinking);
    }
  }

  private static MergeTarget byId(MergeTarget target, TableColumn... columns) {
    List<MappedColumn> fields =
        IntStream.range(0, columns.length)
            .mapToObj(
                i -> {
                  MappedColumn plain = MappedColumn.asStored(columns[i]);
                  return new MappedColumn(
                      columns[i], "" + i, plain.converter(), null, plain.role());
                })
            .toList();
    return new MergeTarget(target.table(), fields, 1, null, null, false, List.of(), target.rules());
  }

  static boolean isUnkeyed(RowValues row) {
    return requireNonNull(row.get(0)).startsWith(RowLayout.LOCAL_ID);
  }

  /** The id of a row that has no key. */
  static String localId(RowValues unkeyed) {
    return requireNonNull(unkeyed.get(0)).substring(RowLayout.LOCAL_ID.length());
  }

  void drop(RowValues unkeyed, boolean afterMerge) {
    (afterMerge ? droppedLast : droppedFirst).add(Row.of(localId(unkeyed)));
  }

  void unlink(long id) {
    unlinked.put(id, 1);
  }

  /**
   * Deletes new rows: before the merge deletes their parents, or after it has moved their children.
   */
  void deleteDropped(boolean afterMerge) {
    Spool ids = afterMerge ? droppedLast : droppedFirst;
    if (ids.size() > 0) {
      patch.apply(dropping(ids));
    }
  }

  long dropped() {
    return droppedFirst.size() + droppedLast.size();
  }

  private List<Patch.Step> dropping(Spool ids) {
    return List.of(new Patch.Step(Patch.Action.REMOVE, byId, ids::forEach));
  }

  /** Makes rows new again, where the source has deleted them and they are to stay. */
  void clearKeys(Candidates candidates) {
    if (unlinked.size() > 0) {
      candidates.readOwnIds(
          out -> unlinked.forEach((id, any) -> out.accept(id)),
          ownId,
          row -> unlinkedIds.add(Row.of(row.text(0), null)));
      patch.apply(unlinking);
    }
  }
}
