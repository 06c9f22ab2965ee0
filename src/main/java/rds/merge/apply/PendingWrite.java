package rds.merge.apply;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import rds.database.Join;
import rds.database.RowsRefused;
import rds.database.schema.ForeignKey;
import rds.database.schema.TableColumn;
import rds.database.schema.Trigger.Event;
import rds.merge.outcome.RowNote;
import rds.merge.plan.LazyWorkTable;
import rds.merge.record.RecordedWrites;
import rds.merge.record.RowImage;
import rds.merge.stage.BagMatch;
import rds.merge.stage.RowMatch;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;
import rds.spill.Spool;
import rds.value.Row;

/** One kind of write to one table, and the staged rows for which it is still to be made. */
public final class PendingWrite {
  public final RowNote.Kind kind;
  public final Stage stage;

  public final BitSet pending;
  final RowMatch match;

  /** Whether it only puts right what was already counted. */
  private boolean repair;

  private boolean avoidsTriggers;
  private boolean evenIfEqual;

  /** The columns that an insert leaves NULL for now. */
  private List<TableColumn> nulled = List.of();

  private long written;

  /** The rows to delete from a table with no key, which no work table holds. */
  private @Nullable Spool listed;

  /** For these rows of the match's stage. */
  public PendingWrite(RowNote.Kind kind, RowMatch match, BitSet rows) {
    this.kind = kind;
    this.stage = match.stage;
    this.match = match;

    this.pending = RowNumbers.copy(rows);
    avoidsTriggers = stage.target.rules().triggersOff();
    stage.expect(pending.cardinality());
  }

  /** Deletes the local rows that a match in a table with no key has listed. */
  public static PendingWrite deleting(Stage stage, BagMatch match) {
    BitSet all = new BitSet();
    all.set(0, match.localRows());
    PendingWrite write = new PendingWrite(RowNote.Kind.DELETE, RowMatch.none(stage), all);
    write.listed = match.local();
    return write;
  }

  /** Reads these of its rows, each with its number. */
  void scan(BitSet rows, ObjIntConsumer<Row> consumer) {
    if (listed == null) {
      int number = workTable().table.copied().size();
      workTable()
          .scan(stage.among(rows), row -> consumer.accept(row, LazyWorkTable.number(row, number)));
      return;
    }
    int[] next = {0};
    listed.forEach(
        row -> {
          if (rows.get(next[0]++)) {
            consumer.accept(row, next[0] - 1);
          }
        });
  }

  /** The same write for these rows, with a count of its own. */
  PendingWrite of(BitSet rows) {
    PendingWrite part = new PendingWrite(kind, match, rows);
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

  /** A placeholder may be the very value that a row is to get, and its triggers must still fire. */
  PendingWrite afterPlaceholders() {
    evenIfEqual = true;
    return this;
  }

  public PendingWrite leavingNull(List<TableColumn> columns) {
    nulled = columns;
    return this;
  }

  /** Takes over what a part {@link #of} this has written. */
  void adopt(PendingWrite part, BitSet rows) {
    written += part.written;
    pending.andNot(rows);
  }

  /** Adds to the counts what was written since this was last called. */
  void count() {
    stage.counts.count(kind, repair ? 0 : written);
    written = 0;
  }

  public LazyWorkTable workTable() {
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
  Optional<Stage.Refusal> attempt(BitSet rows, RecordedWrites writes) {
    long[] count = {0};
    Optional<Stage.Refusal> refused = stage.attempt(writes, () -> count[0] = write(rows, writes));
    if (refused.isEmpty()) {
      written += count[0];
      pending.andNot(rows);
    } else if (kind == RowNote.Kind.UPDATE && !repair && !refused.get().rows().isEmpty()) {
      // A row that another writer or a cascade has taken meanwhile is not at fault.
      BitSet atFault = refused.get().rows();
      pending.andNot(RowNumbers.without(atFault, RowMatch.of(stage, stage.rows, atFault).matched));
    }
    return refused;
  }

  private long writeKeyless(BitSet rows, RecordedWrites writes) {
    try (KeylessRows table = new KeylessRows(stage, writes)) {
      if (kind == RowNote.Kind.DELETE) {
        return table.delete(out -> scan(rows, (row, number) -> out.accept(row)), writer());
      }
      long count = table.insert(rows, writer());
      if (stage.checksDeferred()) {
        new ConstraintCheck(stage).requireDeferred(rows);
      }
      return count;
    }
  }

  private long write(BitSet rows, RecordedWrites writes) {
    if (stage.target.isKeyless()) {
      return writeKeyless(rows, writes);
    }
    ReadBack readBack = new ReadBack(stage, event(), !firesTriggers());
    long count =
        switch (event()) {
          case INSERT -> insert(rows, readBack, writes);
          case UPDATE -> update(rows, readBack, writes);
          case DELETE -> delete(rows, readBack, writes);
        };
    if (kind != RowNote.Kind.DELETE && stage.checksDeferred() && nulled.isEmpty()) {
      new ConstraintCheck(stage).requireDeferred(rows);
    }
    // The database's count leaves out rows that were put right.
    boolean proved = readBack.isNeeded() && kind != RowNote.Kind.DELETE;
    return proved ? Math.max(count, rows.cardinality()) : count;
  }

  private long insert(BitSet rows, ReadBack readBack, RecordedWrites writes) {
    // Rows that a trigger of this run has made need only their values.
    BitSet made =
        stage.isWrittenByTriggers() ? RowMatch.of(stage, stage.rows, rows).matched : new BitSet();
    long count = made.cardinality() + writer().insert(RowNumbers.without(rows, made), nulled);
    check(rows, readBack, !made.isEmpty());
    writes.read(RowImage.Kind.INSERTED, stage.target, () -> stage.join(stage.rows, rows));
    return count;
  }

  private long update(BitSet rows, ReadBack readBack, RecordedWrites writes) {
    Join pairs = stage.join(stage.rows, rows);
    Map<String, String> values = writer().values(match.respelled);
    long[] count = {0};
    writes.update(
        repair ? stage.target.withoutTriggers() : stage.target,
        pairs,
        values,
        () -> {
          count[0] = writer().update(rows, evenIfEqual ? pairs : match.narrowed(pairs), values);
          if (stage.triggersWin() && count[0] < rows.cardinality()) {
            throw new RowsRefused("a trigger or a policy keeps the row as it is");
          }
          if (check(rows, readBack, repair)) {
            // The check chose other rows, and the pairs are yet to be recorded.
            stage.join(stage.rows, rows);
          }
        });
    return count[0];
  }

  private long delete(BitSet rows, ReadBack readBack, RecordedWrites writes) {
    if (stage.checksDeferred()) {
      new ConstraintCheck(stage).requireNoDeferredChildren(rows);
    }
    Join pairs = stage.join(stage.keys, rows);
    // The database's count leaves out rows that the statement's own cascades or triggers took
    // first.
    long present =
        readBack.isNeeded() || mayCascadeToItself() ? stage.numbers(pairs).cardinality() : 0;
    long[] count = {0};
    writes.delete(stage.target, pairs, () -> count[0] = writer().delete(rows, pairs));
    check(rows, readBack, false);
    return Math.max(count[0], present);
  }

  private boolean check(BitSet rows, ReadBack readBack, boolean anyway) {
    boolean needed = nulled.isEmpty() && (anyway || readBack.isNeeded());
    if (needed) {
      readBack.check(rows);
    }
    return needed;
  }

  private boolean mayCascadeToItself() {
    Predicate<ForeignKey> deletes = key -> key.onDelete() == ForeignKey.Action.CASCADE;
    return stage.schema().foreignKeys().stream().anyMatch(deletes)
        && stage.session.referrers(stage.target.table()).stream().anyMatch(deletes);
  }

  /** Sets these columns to NULL in the rows that are to be deleted. */
  void detach(List<TableColumn> columns, RecordedWrites writes) {
    Map<String, String> values = new LinkedHashMap<>();
    columns.forEach(
        column -> values.put(column.sql(), TableWriter.nullLike(stage.target.qualified(column))));
    Join pairs = stage.join(stage.keys, pending);
    // No row of the stage is written, so none needs checking.
    writes.update(
        stage.target.updating(stage.target.key(), columns),
        pairs,
        values,
        () -> new TableWriter(stage, true).update(new BitSet(), pairs, values));
  }
}
