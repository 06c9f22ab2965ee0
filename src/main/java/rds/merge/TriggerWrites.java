package rds.merge;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rds.Failure;
import rds.database.schema.Trigger.Event;
import rds.merge.apply.Bisection;
import rds.merge.apply.ChangeSet;
import rds.merge.apply.PendingWrite;
import rds.merge.outcome.RowNote;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowsDigest;
import rds.merge.stage.Stage;

/** Watches for what a merge's triggers do to rows other than their own, and puts it right. */
final class TriggerWrites {
  /** Where triggers cannot be switched off, putting one table right may spoil another. */
  private static final int ROUNDS = 3;

  private final List<TableMerge> tables;
  private final List<TableMerge> earlier;
  private final RecordedWrites writes;

  private final Map<TableMerge, RowsDigest> asLeft = new LinkedHashMap<>();
  private boolean fired;

  /**
   * @param earlier the run's steps that have been merged before these
   */
  TriggerWrites(List<TableMerge> tables, List<TableMerge> earlier, RecordedWrites writes) {
    List<String> own = tables.stream().map(table -> table.target.table().sql()).toList();
    this.tables = tables;
    this.earlier =
        earlier.stream().filter(table -> !own.contains(table.target.table().sql())).toList();
    this.writes = writes;
  }

  /** Must be told of each change before it is made. */
  void expect(PendingWrite change) {
    if (!change.pending.isEmpty() && writesSyncedTables(change.stage)) {
      writes.overrulesTriggersOf(change.stage.target.table());
    }
    if (!change.pending.isEmpty() && change.firesTriggers()) {
      fired |= !change.stage.effects().triggers(change.event()).isEmpty();
      reached(change, tables).forEach(TableMerge::expectTriggerWrites);
      reached(change, earlier)
          .forEach(table -> asLeft.computeIfAbsent(table, any -> RowsDigest.ofAll(table.stage)));
    }
  }

  /** By any kind of write, since an undo makes the opposite one. */
  private boolean writesSyncedTables(Stage stage) {
    return !stage.schema().isPlain()
        && Stream.concat(tables.stream(), earlier.stream())
            .anyMatch(
                table ->
                    Stream.of(Event.values())
                        .anyMatch(event -> stage.effects().mayWrite(event, table.target.table())));
  }

  private static Stream<TableMerge> reached(PendingWrite change, List<TableMerge> among) {
    return among.stream()
        .filter(table -> change.stage.effects().mayWrite(change.event(), table.target.table()));
  }

  /**
   * In a table that triggers write, updates go before them, so that the journal has the rows as the
   * run found them. Inserts go after them, since a trigger may make the very same rows.
   */
  static int order(PendingWrite change) {
    return !change.stage.isWrittenByTriggers() ? 1 : change.kind == RowNote.Kind.UPDATE ? 0 : 2;
  }

  /**
   * This restores what the merge meant to leave, so only the deletion of rows is counted. It stops
   * if a table proves to need more of its source's rows.
   */
  void repair(boolean allowDeletes) {
    fireDeferred();
    List<TableMerge> altered = tables.stream().filter(TriggerWrites::mayBeAltered).toList();
    for (int round = 0; !altered.isEmpty(); round++) {
      altered.forEach(TableMerge::checkUnfetched);
      List<PendingWrite> repairs =
          altered.stream()
              .flatMap(table -> table.upserts().stream())
              .map(PendingWrite::asRepair)
              .toList();
      List<PendingWrite> additions =
          altered.stream()
              .flatMap(table -> table.deletesAfterTriggers(allowDeletes).stream())
              .toList();
      if (Bisection.pending(repairs) + Bisection.pending(additions) == 0
          || altered.stream().anyMatch(TableMerge::needsMoreRows)) {
        break;
      }
      if (round == ROUNDS) {
        throw failure(altered.get(0), "each time that they are put right", "");
      }
      writes.recorder().nextMerge();
      // In a table with no key, deleting is part of putting a row right.
      Map<Boolean, List<PendingWrite>> keyless =
          additions.stream().collect(Collectors.partitioningBy(it -> it.stage.target.isKeyless()));
      new ChangeSet(List.of(), requireNonNull(keyless.get(true)), writes.unrecorded()).apply();
      new ChangeSet(List.of(), requireNonNull(keyless.get(false)), writes).apply();
      Map<Boolean, List<PendingWrite>> recorded =
          repairs.stream().collect(Collectors.partitioningBy(this::followsRecordedUpdates));
      new ChangeSet(requireNonNull(recorded.get(true)), List.of(), writes).apply();
      new ChangeSet(requireNonNull(recorded.get(false)), List.of(), writes.unrecorded()).apply();
      fireDeferred();
    }
    requireEarlierAsLeft();
  }

  /**
   * Where the journal has what a trigger did, it must also have how that was put right. It has what
   * a row's own trigger did when a reference was filled in.
   */
  private boolean followsRecordedUpdates(PendingWrite repair) {
    Stage stage = repair.stage;
    return repair.kind == RowNote.Kind.UPDATE
        && (!stage.isWrittenByTriggers() || writes.hasTriggerUpdatesOf(stage.target.table()));
  }

  private void fireDeferred() {
    if (fired) {
      writes.session().enforcement().fireDeferredWriters();
    }
  }

  private static boolean mayBeAltered(TableMerge table) {
    return table.stage.isWrittenByTriggers()
        || (table.hasOpenReferences() && table.stage.isAlteredByUpdates());
  }

  /**
   * Earlier steps' rows cannot be put right, since a {@code RunSQL} may have changed them on
   * purpose.
   */
  private void requireEarlierAsLeft() {
    String cure = "Put the steps next to each other, so that RDS can put the rows right. ";
    for (TableMerge table : asLeft.keySet()) {
      if (!RowsDigest.ofAll(table.stage).equals(asLeft.get(table))) {
        throw failure(table, "after its step has ended", cure);
      }
    }
  }

  private static Failure failure(TableMerge table, String when, String cure) {
    return Failure.failed(
        "Triggers change rows of %s %s, so nothing was changed. %s"
            .formatted(
                table.target.table().label(),
                when,
                table.target.cure(
                    cure + "<Triggers>Off</Triggers> in the steps keeps them from firing.",
                    "Disable them in the target, or leave the table out with --exclude.")));
  }
}
