package rds.merge.apply;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.database.RowsRefused;
import rds.database.schema.TableColumn;
import rds.database.schema.Trigger;
import rds.database.schema.Trigger.Event;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SelectList;
import rds.merge.record.RecordedWrites;
import rds.merge.record.RowImage;
import rds.merge.stage.BagMatch;
import rds.merge.stage.Stage;
import rds.spill.RowMarks;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.value.Row;

/**
 * One write to a table with no key, inside an attempt. No join could find its rows in linear time,
 * so it reads the table through, and counts equal rows.
 */
final class KeylessRows implements AutoCloseable {
  private final Stage stage;
  private final MergeTarget target;
  private final RecordedWrites writes;
  private final ScratchSpace scratch;
  private final KeylessDeletion deletion;

  /** Where a row of a scan has its synced values, and where those that the journal keeps. */
  private final int[] synced;

  private final int[] whole;
  private final SelectList list = new SelectList();

  /** For each value of the synced columns, one more than the number of rows yet to be found. */
  private final RowMarks wanted;

  /** The rows that equal written ones, and stay as they are. */
  private final Spool unchanged;

  KeylessRows(Stage stage, RecordedWrites writes) {
    this.stage = stage;
    this.target = stage.target;
    this.writes = writes;
    scratch = writes.scratch().another();
    wanted = new RowMarks(scratch);
    unchanged = scratch.spool();
    synced = BagMatch.compared(target);
    List<TableColumn> stored = writes.stored(target);
    List<TableColumn> read =
        Stream.concat(target.columns().stream(), stored.stream()).distinct().toList();
    whole = stored.stream().mapToInt(read::indexOf).toArray();
    deletion = new KeylessDeletion(stage, stored, writes.locks(), scratch);
    list.add(target.table().sql(), read);
    deletion.selectId(list);
  }

  /** Inserts these staged rows, and checks that the table holds them as they were staged. */
  long insert(BitSet rows, TableWriter writer) {
    stage.rows.scan(stage.among(rows), this::want);
    RowMarks earlier = new RowMarks(scratch);
    // In a table that stores rows just as given, equal ones need not be told apart.
    boolean alters = !stage.schema().isPlain();
    if (alters || whole.length > synced.length || target.criteria() != null) {
      scan(row -> earlier.add(row, whole, 1));
    }
    writer.insert(rows, List.of());
    Spool inserted = scratch.spool();
    Spool altered = scratch.spool();
    int[] found = {0, 0};
    scan(
        row -> {
          boolean isNew = !earlier.take(row, whole);
          if (isNew && take(row)) {
            inserted.add(whole(row));
            found[0]++;
          } else if (wanted.get(row, synced) > 0) {
            unchanged.add(whole(row));
          } else if (isNew && alters) {
            altered.add(row);
            found[1]++;
          }
        });
    record(RowImage.Kind.INSERTED, inserted);
    if (found[0] < rows.cardinality()) {
      putRight(lacking(rows), altered, found[1], writer);
    }
    return rows.cardinality();
  }

  private BitSet lacking(BitSet rows) {
    BitSet lacking = new BitSet();
    int number = target.fields().size();
    stage.rows.scan(
        stage.among(rows), row -> lacking.set(LazyWorkTable.number(row, number), take(row)));
    return lacking;
  }

  /** Replaces the rows that a trigger has altered, without firing it again. */
  private void putRight(BitSet lacking, Spool altered, int alteredRows, TableWriter writer) {
    List<Trigger> fired =
        writer.switchesTriggersOff(Event.INSERT)
            ? List.of()
            : stage.effects().triggers(Event.INSERT);
    if (fired.isEmpty()) {
      stage.refuse(
          lacking,
          target.criteria() != null
              ? "it would not meet this step's <SQLCriteria>, or be stored with other values"
              : "it would be hidden, or stored with other values");
    }
    List<Trigger> all = new ArrayList<>(fired);
    all.addAll(stage.effects().triggers(Event.DELETE));
    if (alteredRows < lacking.cardinality()
        || stage.session.enforcement().obstacle(all).isPresent()) {
      stage.refuse(
          lacking,
          "%s changes or drops it. Name the columns that it sets in %s, or have the trigger leave RDS's writes alone"
              .formatted(
                  fired.stream().map(Trigger::label).collect(Collectors.joining(" or ")),
                  target.exclusion()));
    }
    TableWriter silent = new TableWriter(stage, true);
    altered.forEach(row -> deletion.add(row, whole(row)));
    deletion.apply(silent, row -> {});
    try (KeylessRows again = new KeylessRows(stage, writes)) {
      again.insert(lacking, silent);
    }
  }

  /** Deletes one row for each of these, which have the synced values first. */
  long delete(Consumer<Consumer<Row>> rows, TableWriter writer) {
    rows.accept(this::want);
    scan(
        row -> {
          if (take(row)) {
            deletion.add(row, whole(row));
          } else if (wanted.get(row, synced) > 0) {
            unchanged.add(whole(row));
            deletion.spare(row);
          }
        });
    Spool deleted = scratch.spool();
    long count = deletion.apply(writer, deleted::add);
    if (!stage.schema().isPlain() && count > 0) {
      requireGone(deleted);
    }
    record(RowImage.Kind.DELETED, deleted);
    return count;
  }

  /** A trigger or a rule may keep a row, or put it back. */
  private void requireGone(Spool deleted) {
    RowMarks staying = new RowMarks(scratch);
    int[] all = IntStream.range(0, whole.length).toArray();
    deleted.forEach(row -> staying.put(row, all, 1));
    unchanged.forEach(row -> staying.add(row, all, staying.get(row, all) > 0 ? 1 : 0));
    boolean[] kept = {false};
    scan(
        row -> {
          int left = staying.get(row, whole);
          kept[0] |= left == 1;
          staying.add(row, whole, left > 1 ? -1 : 0);
        });
    if (kept[0]) {
      throw new RowsRefused("a trigger or row security keeps it");
    }
  }

  private void want(Row row) {
    wanted.put(row, synced, Math.max(wanted.get(row, synced), 1) + 1);
  }

  private boolean take(Row row) {
    return wanted.get(row, synced) > 1 && wanted.take(row, synced);
  }

  private void scan(Consumer<Row> consumer) {
    list.scan(stage.session, target.covered(), consumer);
  }

  private Row whole(Row scanned) {
    Row row = new Row();
    for (int column : whole) {
      row.add(scanned, column);
    }
    return row;
  }

  /** A merge of its own, so that a replay knows how many equal rows it left. */
  private void record(RowImage.Kind kind, Spool written) {
    writes.recorder().nextMerge();
    if (writes.record(kind, target, written::forEach) > 0) {
      writes.record(RowImage.Kind.UNCHANGED, target, unchanged::forEach);
    }
    writes.recorder().nextMerge();
  }

  @Override
  public void close() {
    scratch.close();
  }
}
