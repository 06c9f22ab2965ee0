package rds.merge;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import rds.Failure;
import rds.database.schema.TableColumn;
import rds.merge.apply.Bisection;
import rds.merge.apply.ChangeSet;
import rds.merge.apply.PendingWrite;
import rds.merge.outcome.RowNote.Kind;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowMatch;
import rds.merge.stage.RowNumbers;

/**
 * New rows that refer by a plain foreign key to a later step's, which in turn look their ids up.
 * They are stored with NULL there, and completed once the others are written.
 */
final class OpenRows {
  private final RecordedWrites writes;
  private final List<PendingWrite> completions = new ArrayList<>();

  OpenRows(RecordedWrites writes) {
    this.writes = writes;
  }

  /** Makes in this way what it can of a wave's pending inserts. True if no upsert is left. */
  boolean insert(List<TableMerge> wave, List<PendingWrite> upserts, List<TableMerge> later) {
    for (TableMerge table : wave) {
      List<TableColumn> open =
          table.referencesTo(later).stream()
              .filter(column -> column.nullable() && !table.target.key().contains(column))
              .toList();
      if (!open.isEmpty() && later.stream().anyMatch(other -> other.looksUpIn(table))) {
        upserts.stream()
            .filter(write -> write.stage == table.stage && write.kind == Kind.INSERT)
            .forEach(write -> insert(write, open));
      }
    }
    return Bisection.pending(upserts) == 0;
  }

  private void insert(PendingWrite write, List<TableColumn> open) {
    BitSet rows = RowNumbers.copy(write.pending);
    new ChangeSet(List.of(write.leavingNull(open)), List.of(), writes).applyAccepted();
    write.leavingNull(List.of());
    rows.andNot(write.pending);
    completions.add(new PendingWrite(Kind.UPDATE, RowMatch.none(write.stage), rows).asRepair());
  }

  void complete() {
    for (PendingWrite completion : completions) {
      writes.recorder().nextMerge();
      if (!new ChangeSet(List.of(completion), List.of(), writes).applyAccepted()) {
        throw Failure.failed(
            "New rows of %s could be neither completed nor skipped, so nothing was changed: a row that they refer to is missing or was refused, or the table refuses to update them."
                .formatted(completion.stage.target.table().label()));
      }
    }
  }
}
