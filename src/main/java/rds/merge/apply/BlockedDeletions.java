package rds.merge.apply;

import java.util.List;
import java.util.stream.Stream;
import rds.database.schema.TableColumn;
import rds.merge.outcome.RowNote;
import rds.merge.record.RecordedWrites;

/**
 * Ends a wait in which an update needs a unique value of a row that is to be deleted, a second such
 * row refers to that one, and the updated row still refers to the second. The rows that are to be
 * deleted first lose their references to each other.
 */
record BlockedDeletions(
    List<PendingWrite> upserts, List<PendingWrite> deletes, RecordedWrites writes) {

  void resolve(TriggerUpdates triggers) {
    List<PendingWrite> waiting =
        Stream.concat(deletes.stream(), upserts.stream())
            .filter(change -> !change.pending.isEmpty() && !change.stage.target.isKeyless())
            .toList();
    if (Bisection.pending(upserts) > 0
        && waiting.stream().anyMatch(change -> !references(change).isEmpty())) {
      triggers.around(waiting, () -> InterimWrite.run(waiting, writes, true, this::write));
    }
  }

  /** The journal gets the NULLs too, so that an undo can take the same way back. */
  private void write(List<PendingWrite> parts) {
    writes.recorder().nextMerge();
    for (PendingWrite part : parts) {
      if (!references(part).isEmpty()) {
        part.detach(references(part), writes);
      }
    }
    writes.recorder().nextMerge();
    Bisection.write(parts, writes, true);
  }

  /** The nullable columns by which rows to delete may refer to others. */
  private List<TableColumn> references(PendingWrite change) {
    if (change.kind != RowNote.Kind.DELETE || change.pending.isEmpty()) {
      return List.of();
    }
    List<String> names =
        change.stage.schema().foreignKeys().stream()
            .filter(
                key ->
                    deletes.stream()
                        .anyMatch(
                            other ->
                                !other.pending.isEmpty()
                                    && key.parent().isIn(other.stage.target.table())))
            .flatMap(key -> key.child().columns().stream())
            .toList();
    return change.stage.target.table().columns().stream()
        .filter(column -> column.nullable() && names.contains(column.name()))
        .filter(column -> !change.stage.target.key().contains(column))
        .toList();
  }
}
