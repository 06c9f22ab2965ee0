package rds.merge.apply;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import rds.database.Session;
import rds.database.schema.ForeignKey;
import rds.database.schema.ForeignKey.Timing;
import rds.database.schema.TableColumn;
import rds.merge.outcome.RowNote;
import rds.merge.plan.MergeTarget;
import rds.merge.record.RecordedWrites;
import rds.merge.record.RowImage;
import rds.merge.stage.RowMatch;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;

/**
 * Inserts or deletes rows that refer to each other, in one table or across several, so that none
 * could go first. A reference is left NULL for a moment, or else checked later.
 */
final class CircularReferences {
  private final RecordedWrites writes;

  private final boolean bisecting;
  private final List<PendingWrite> changes;

  /** The foreign keys that lie on a circle of the changes' tables. */
  private final List<ForeignKey> keys;

  /**
   * With {@code bisecting}, it searches for the rows that cannot be written, and writes the others.
   */
  CircularReferences(List<PendingWrite> given, RecordedWrites writes, boolean bisecting) {
    List<PendingWrite> changes =
        given.stream()
            .filter(change -> change.kind != RowNote.Kind.UPDATE && !change.pending.isEmpty())
            .toList();
    this.writes = writes;

    this.bisecting = bisecting;
    List<ForeignKey> all =
        changes.stream().flatMap(change -> change.stage.schema().foreignKeys().stream()).toList();
    keys =
        all.stream()
            .filter(key -> leadsTo(all, key.parent().sql(), key.child().sql(), new HashSet<>()))
            .toList();
    this.changes = changes.stream().filter(change -> !keysOf(change).isEmpty()).toList();
  }

  /** Writes what it can of the pending inserts or deletions. */
  void resolve() {
    if (changes.stream().anyMatch(change -> !nullable(change).isEmpty())) {
      InterimWrite.run(
          changes,
          writes,
          bisecting,
          changes.get(0).kind == RowNote.Kind.INSERT ? this::insert : this::delete);
    }
    if (Bisection.pending(changes) > 0 && changes.stream().anyMatch(this::needsDeferring)) {
      InterimWrite.run(changes, writes, bisecting, this::defer);
    }
  }

  private boolean needsDeferring(PendingWrite change) {
    List<String> nullable = nullable(change).stream().map(TableColumn::name).toList();
    return keysOf(change).stream()
        .filter(key -> key.timing() != Timing.IMMEDIATE)
        .anyMatch(key -> Collections.disjoint(nullable, key.child().columns()));
  }

  /** The journal sees the rows once they are complete. */
  private void insert(List<PendingWrite> parts) {
    List<BitSet> rows = pending(parts);
    parts.forEach(part -> part.leavingNull(nullable(part)));
    Bisection.write(parts, writes.unrecorded(), bisecting);
    if (Bisection.pending(parts) > 0) {
      return;
    }
    for (int i = 0; i < parts.size(); i++) {
      PendingWrite part = parts.get(i);
      BitSet inserted = rows.get(i);
      if (!inserted.isEmpty() && !nullable(part).isEmpty()) {
        PendingWrite completion =
            new PendingWrite(RowNote.Kind.UPDATE, RowMatch.none(part.stage), inserted);
        Bisection.write(List.of(completion.asRepair()), writes.unrecorded(), bisecting);
        part.pending.or(completion.pending);
      }
      if (!inserted.isEmpty()) {
        writes.read(
            RowImage.Kind.INSERTED,
            part.stage.target,
            () -> part.stage.join(part.stage.rows, inserted));
      }
    }
  }

  /**
   * The journal gets the rows as they were, references included. Only where the NULLs have effects
   * of their own does it get each statement, so that an undo can take the same way back.
   */
  private void delete(List<PendingWrite> parts) {
    List<PendingWrite> left = parts.stream().filter(part -> !part.pending.isEmpty()).toList();
    boolean stepwise = left.stream().anyMatch(part -> hasSideEffects(part.stage));
    RecordedWrites by = stepwise ? writes : writes.unrecorded();
    by.recorder().nextMerge();
    for (PendingWrite part : left) {
      Stage stage = part.stage;
      if (!stepwise) {
        writes.read(
            RowImage.Kind.DELETED, stage.target, () -> stage.join(stage.keys, part.pending));
      }
      if (!nullable(part).isEmpty()) {
        part.detach(nullable(part), by);
      }
    }
    by.recorder().nextMerge();
    Bisection.write(parts, by, bisecting);
  }

  private static boolean hasSideEffects(Stage stage) {
    return stage.isAlteredByUpdates()
        || stage.session.referrers(stage.target.table()).stream().anyMatch(ForeignKey::cascades);
  }

  private void defer(List<PendingWrite> parts) {
    Session session = writes.session();
    List<ForeignKey> deferrable = new ArrayList<>();
    for (PendingWrite part : parts) {
      deferrable.addAll(part.stage.schema().foreignKeys());
      deferrable.addAll(session.referrers(part.stage.target.table()));
    }
    deferrable.removeIf(key -> key.timing() == Timing.IMMEDIATE);
    session.enforcement().deferring(deferrable, () -> writeDeferred(parts));
  }

  private void writeDeferred(List<PendingWrite> parts) {
    List<BitSet> rows = pending(parts);
    parts.forEach(part -> part.stage.deferring(true));
    try {
      Bisection.write(parts, writes, bisecting);
    } finally {
      parts.forEach(part -> part.stage.deferring(false));
    }
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i).kind == RowNote.Kind.INSERT) {
        parts.get(i).pending.or(orphans(parts.get(i).stage, rows.get(i)));
      }
    }
  }

  private BitSet orphans(Stage stage, BitSet rows) {
    ConstraintCheck check = new ConstraintCheck(stage);
    return stage
        .attempt(writes, () -> check.requireParents(rows, key -> check.mayRead(key.parent()), ""))
        .map(Stage.Refusal::rows)
        .orElseGet(BitSet::new);
  }

  /** The columns by which the change's rows can leave the circle. */
  private List<TableColumn> nullable(PendingWrite change) {
    MergeTarget target = change.stage.target;
    List<TableColumn> columns =
        new ArrayList<>(
            change.kind == RowNote.Kind.DELETE ? target.table().columns() : target.columns());
    Set<String> names = new HashSet<>();
    keysOf(change).forEach(key -> names.addAll(key.child().columns()));
    target.key().forEach(column -> names.remove(column.name()));
    columns.removeIf(column -> !column.nullable() || !names.contains(column.name()));
    return columns;
  }

  private List<ForeignKey> keysOf(PendingWrite change) {
    return keys.stream().filter(key -> key.child().isIn(change.stage.target.table())).toList();
  }

  private static boolean leadsTo(List<ForeignKey> all, String from, String to, Set<String> seen) {
    return from.equals(to)
        || (seen.add(from)
            && all.stream()
                .filter(key -> key.child().sql().equals(from))
                .anyMatch(key -> leadsTo(all, key.parent().sql(), to, seen)));
  }

  private static List<BitSet> pending(List<PendingWrite> parts) {
    return parts.stream().map(part -> RowNumbers.copy(part.pending)).toList();
  }
}
