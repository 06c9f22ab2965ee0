package rds.merge.apply;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.database.Join;
import rds.database.schema.ForeignKey;
import rds.database.schema.TableColumn;
import rds.database.schema.Trigger.Event;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.LazyWorkTable;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowMatch;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;

/** One kind of write to one table, and the work rows for which it is still to be made. */
public final class PendingWrite {
  public final RowNote.Kind kind;
  public final Stage stage;
  public final StepCounts tally;
  public final BitSet pending;
  final RowMatch match;

  /** Whether it only puts right what was already counted. */
  private boolean repair;

  private boolean avoidsTriggers;

  /** The columns that an insert leaves NULL for now. */
  private List<TableColumn> nulled = List.of();

  private long written;

  /**
   * Why a write was undone.
   *
   * @param rows the ones at fault, if they are known
   */
  public record Refused(String reason, BitSet rows) {}

  public PendingWrite(
      RowNote.Kind kind, Stage stage, RowMatch match, StepCounts tally, BitSet pending) {
    this.kind = kind;
    this.stage = stage;
    this.match = match;
    this.tally = tally;
    this.pending = pending;
    avoidsTriggers = stage.target.rules().triggersOff();
    stage.expect(pending.cardinality());
  }

  /** The same write for these rows, with a count of its own. */
  PendingWrite of(BitSet rows) {
    PendingWrite part = new PendingWrite(kind, stage, match, tally, RowNumbers.copy(rows));
    part.repair = repair;
    part.avoidsTriggers = avoidsTriggers;
    return part;
  }

  public PendingWrite asRepair() {
    repair = true;
    return avoidingTriggers();
  }

  public PendingWrite avoidingTriggers() {
    avoidsTriggers = true;
    return this;
  }

  PendingWrite leavingNull(List<TableColumn> columns) {
    nulled = columns;
    return this;
  }

  /** Takes over what a part {@link #of} this has written. */
  void adopt(PendingWrite part, BitSet rows) {
    written += part.written;
    pending.andNot(rows);
  }

  /** Enters in the tally what was written since this was last called. */
  void count() {
    tally.count(kind, repair ? 0 : written);
    written = 0;
  }

  public LazyWorkTable work() {
    return kind == RowNote.Kind.DELETE ? stage.keys : stage.rows;
  }

  public Event event() {
    return Event.valueOf(kind.name());
  }

  /** Whether the write sets off the application's triggers, if there are any. */
  public boolean firesTriggers() {
    return !writer().switchesTriggersOff(event());
  }

  TableWriter writer() {
    return new TableWriter(stage, avoidsTriggers);
  }

  /** Writes these rows, or none of them and says why. */
  Optional<Refused> attempt(BitSet rows, RecordedWrites witness) {
    long[] count = {0};
    Optional<Refused> refused = stage.attempt(witness, () -> count[0] = write(rows, witness));
    if (refused.isEmpty()) {
      written += count[0];
      pending.andNot(rows);
    } else if (kind == RowNote.Kind.UPDATE && !repair && !refused.get().rows().isEmpty()) {
      // A row that another writer or a cascade has taken meanwhile is not at fault.
      BitSet blamed = refused.get().rows();
      pending.andNot(RowNumbers.without(blamed, RowMatch.of(stage, stage.rows, blamed).matched));
    }
    return refused;
  }

  private long write(BitSet rows, RecordedWrites witness) {
    TableWriter writer = writer();
    ReadBack readBack = new ReadBack(stage, event(), !firesTriggers());
    ConstraintCheck constraints = new ConstraintCheck(stage);
    long[] count = {0};
    if (kind == RowNote.Kind.DELETE) {
      if (stage.checksDeferred()) {
        constraints.requireNoDeferredChildren(rows);
      }
      Join pairs = stage.join(stage.keys, rows);
      witness.delete(stage.target, pairs, () -> count[0] = writer.delete(rows, pairs));
    } else if (kind == RowNote.Kind.UPDATE) {
      Join pairs = stage.join(stage.rows, rows);
      Map<String, String> values = writer.values(match.respelled);
      witness.update(
          stage.target,
          pairs,
          values,
          () -> {
            count[0] = writer.update(rows, match.narrowed(pairs), values);
            if (check(rows, readBack, repair)) {
              stage.chooseAgain(stage.rows, rows);
            }
          });
    } else {
      // Rows that a trigger of this run has made need only their values.
      BitSet made =
          stage.isWrittenByTriggers() ? RowMatch.of(stage, stage.rows, rows).matched : new BitSet();
      witness.insert(
          stage.target,
          () -> stage.join(stage.rows, rows),
          () -> {
            count[0] = made.cardinality() + writer.insert(RowNumbers.without(rows, made), nulled);
            check(rows, readBack, !made.isEmpty());
          });
    }
    if (kind == RowNote.Kind.DELETE) {
      check(rows, readBack, false);
    } else if (stage.checksDeferred() && nulled.isEmpty()) {
      constraints.requireDeferred(rows);
    }
    // The database leaves out the rows that were put right, or that the statement's own cascade
    // took.
    boolean proved = readBack.isNeeded() || (kind == RowNote.Kind.DELETE && cascadesToItself());
    return proved ? Math.max(count[0], rows.cardinality()) : count[0];
  }

  private boolean check(BitSet rows, ReadBack readBack, boolean anyway) {
    boolean needed = nulled.isEmpty() && (anyway || readBack.isNeeded());
    if (needed) {
      readBack.check(rows);
    }
    return needed;
  }

  private boolean cascadesToItself() {
    return stage.schema().foreignKeys().stream()
        .anyMatch(
            key ->
                key.onDelete() == ForeignKey.Action.CASCADE
                    && key.parent().isIn(stage.target.table()));
  }

  /** Sets these columns to NULL in the rows that are to be deleted. */
  void detach(List<TableColumn> columns, RecordedWrites witness) {
    Map<String, String> values = new LinkedHashMap<>();
    columns.forEach(
        column -> values.put(column.sql(), TableWriter.nullLike(stage.target.qualified(column))));
    Join pairs = stage.join(stage.keys, pending);
    // No row of the stage is written, so none needs checking.
    witness.update(
        stage.target.setting(columns),
        pairs,
        values,
        () -> new TableWriter(stage, true).update(new BitSet(), pairs, values));
  }
}
