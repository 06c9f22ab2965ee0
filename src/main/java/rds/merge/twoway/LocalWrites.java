package rds.merge.twoway;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.protocol.RowSink;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.task.MaxDelete;
import rds.value.Converter;
import rds.value.Row;

/**
 * What a two-way step has decided to change in its table, in the form that an ordinary merge takes
 * from a source: rows, whose absent values stay as they are, and the keys of those that are gone.
 */
final class LocalWrites implements RowScope {
  private final RowLayout layout;

  /** The fields that the rows hold. The others are constants. */
  private final int[] fed;

  private final Spool rows;
  private final Spool gone;
  private final BitSet inserts = new BitSet();
  private final Row row = new Row();
  private int count;
  private long deletions;

  LocalWrites(MergeTarget target, RowLayout layout, ScratchSpace scratch) {
    this.layout = layout;
    fed =
        IntStream.range(0, layout.size())
            .filter(i -> target.synced().get(i).alias() != null)
            .toArray();
    rows = scratch.spool();
    gone = scratch.spool();
  }

  /** The step's target, for rows that have been converted, and deletions that have been decided. */
  static MergeTarget targetOf(MergeTarget target) {
    List<MappedColumn> fields = new ArrayList<>();
    for (MappedColumn field : target.fields()) {
      Converter none = new Converter(field.incoming(), null, field.incoming());
      fields.add(
          field.alias() == null
              ? field
              : new MappedColumn(
                  field.column(), "" + fields.size(), none, null, field.role(), field.lookup()));
    }
    MaxDelete limit = target.deleteMissing();
    return new MergeTarget(
        target.table(),
        fields,
        target.keys(),
        target.criteria(),
        limit == null ? new MaxDelete.Percent(100) : limit,
        target.skipBadRows(),
        target.matchOn(),
        target.rules());
  }

  void insert(RowValues values) {
    inserts.set(count);
    write(values, any -> true);
  }

  /** Writes the key, and these columns. */
  void write(RowValues values, IntPredicate columns) {
    rows.add(arranged(values, columns));
    count++;
  }

  void delete(RowValues values) {
    gone.add(values.first(layout.keys()).into(row));
    deletions++;
  }

  boolean isEmpty() {
    return count == 0;
  }

  void feed(RowSink sink) {
    rows.forEach(sink::accept);
  }

  /** Has the merge report a row as bad. */
  void refuse(RowSink sink, RowValues values, int field, String reason) {
    int position = IntStream.of(fed).boxed().toList().indexOf(field);
    sink.refuse(arranged(values, i -> i <= field), position, reason);
  }

  @Override
  public long localRows() {
    return deletions;
  }

  @Override
  public Optional<Spool> keys() {
    return Optional.of(gone);
  }

  @Override
  public boolean isListed() {
    return true;
  }

  @Override
  public boolean canWiden() {
    return false;
  }

  @Override
  public Optional<BitSet> plannedInserts() {
    return Optional.of(inserts);
  }

  @Override
  public void localOnly(Row key) {}

  private Row arranged(RowValues values, IntPredicate columns) {
    row.clear();
    for (int i : fed) {
      if (i < layout.keys() || columns.test(i)) {
        row.add(values.get(i));
      } else {
        row.addAbsent();
      }
    }
    return row;
  }
}
