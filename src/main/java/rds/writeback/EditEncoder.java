package rds.writeback;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.merge.base.Edit;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.twoway.Permissions;
import rds.merge.twoway.TwoWayStep;
import rds.value.Column;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/**
 * Writes a step's edits as the rows of an {@code edit} request, which {@link CallerEdits} reads.
 */
final class EditEncoder {
  private final MergeTarget target;
  private final RowLayout layout;
  private final int[] sent;
  private final BitSet inserted = new BitSet();
  private final Row row = new Row();

  EditEncoder(MergeTarget target, RowLayout layout, Permissions permissions) {
    this.target = target;
    this.layout = layout;
    sent = TwoWayStep.sendable(target);
    for (int i : sent) {
      inserted.set(i, permissions.inserted().test(TwoWayStep.alias(target, i)));
    }
  }

  /** Those after the receipt. Their types tell the source how coarsely to compare. */
  List<Column> columns() {
    List<Column> columns = new ArrayList<>();
    columns.add(new Column(EditAction.COLUMN, ValueType.of(FieldType.TEXT)));
    for (String prefix : List.of("", EditAction.WAS)) {
      for (int i : sent) {
        MappedColumn field = target.fields().get(i);
        FieldType declared = field.converter().declared();
        ValueType type = declared == null ? field.incoming() : ValueType.of(declared);
        columns.add(new Column(prefix + field.alias(), type));
      }
    }
    return columns;
  }

  /** The columns outside the key to which the edit gives values. */
  IntStream filled(Edit edit) {
    RowValues before = edit.before();
    RowValues after = edit.after();
    return IntStream.of(sent)
        .filter(i -> i >= layout.keys() && after != null)
        .filter(
            i ->
                (before == null || after == null)
                    ? inserted.get(i)
                    : !layout.same(i, before, after));
  }

  /** An update rests on the columns that it changes, and a deletion on all. */
  Row encode(Edit edit) {
    BitSet filled = new BitSet();
    filled(edit).forEach(filled::set);
    row.clear();
    row.add(EditAction.of(edit).word());
    for (int i : sent) {
      add(i < layout.keys() || filled.get(i) ? edit.row() : null, i);
    }
    for (int i : sent) {
      add(i >= layout.keys() && (filled.get(i) || edit.after() == null) ? edit.before() : null, i);
    }
    return row;
  }

  private void add(@Nullable RowValues values, int column) {
    if (values == null) {
      row.addAbsent();
    } else {
      row.add(values.get(column));
    }
  }
}
