package rds.merge.twoway;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.IntStream;
import rds.database.schema.TableColumn;
import rds.merge.Patch;
import rds.merge.WriteTransaction;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.outcome.Outcome;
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
  private final Spool dropped;
  private final LongMap unlinked;
  private final Spool unlinkedIds;
  private final List<Patch.Step> dropping;
  private final List<Patch.Step> unlinking;

  /** Made in the DDL phase. */
  OwnIdWrites(
      WriteTransaction transaction, MergeTarget target, TableColumn ownId, ScratchSpace scratch) {
    this.ownId = ownId;
    patch = new Patch(transaction, scratch, false);
    dropped = scratch.spool();
    unlinked = new LongMap(scratch);
    unlinkedIds = scratch.spool();
    dropping = List.of(new Patch.Step(Patch.Action.REMOVE, byId(target, ownId), dropped::forEach));
    unlinking =
        List.of(
            new Patch.Step(
                Patch.Action.AMEND,
                byId(target, ownId, target.key().get(0)),
                unlinkedIds::forEach));
    if (!transaction.session().dialect().hasTemporaryTables()) {
      patch.prepare(dropping);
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

  void drop(RowValues unkeyed) {
    dropped.add(Row.of(localId(unkeyed)));
  }

  void unlink(long id) {
    unlinked.put(id, 1);
  }

  /** Deletes the new rows whose parents are about to go, and counts them. */
  long deleteDropped() {
    if (dropped.size() == 0) {
      return 0;
    }
    patch.apply(dropping);
    return patch.finish().stream().mapToLong(Outcome::deleted).findFirst().orElse(0);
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
