package rds.merge.ids;

import static java.util.stream.Collectors.joining;
import static rds.merge.stage.RowMatch.local;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import rds.database.schema.TableColumn;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SelectList;
import rds.merge.stage.RowMatch;
import rds.merge.stage.Stage;
import rds.spill.RowMarks;
import rds.spill.ScratchSpace;
import rds.value.Row;
import rds.value.ValueType;

/**
 * Sets aside an incoming row that would turn a linked row into someone else. A source can give an
 * id again once its row is deleted, and nothing tells that from an edit but the values: the {@code
 * MatchOn} columns differ, another text does too, and no text stays that only this local row has.
 */
record ReusedKeys(Stage stage, ScratchSpace outer) {
  private static final int[] FIELD_AND_VALUE = {0, 1};

  void setAside() {
    MergeTarget target = stage.target;
    List<MappedColumn> fields = target.synced();
    int[] texts =
        IntStream.range(target.keys(), fields.size())
            .filter(i -> isText(fields.get(i).column()) && !target.matchOn().contains(i))
            .toArray();
    boolean[] any = {false};
    if (texts.length > 0) {
      candidates(texts, (pair, differing) -> any[0] = true);
    }
    if (!any[0]) {
      return;
    }
    try (ScratchSpace scratch = outer.another()) {
      RowMarks uses = count(texts, scratch);
      candidates(
          texts,
          (pair, differing) -> {
            if (IntStream.of(texts)
                .filter(i -> Arrays.binarySearch(differing, i) < 0 && isSet(pair, local(i)))
                .noneMatch(
                    i -> uses.get(Row.of(i + "", pair.text(local(i))), FIELD_AND_VALUE) == 1)) {
              refuse(pair);
            }
          });
    }
  }

  /** The pairs that differ in a column to match on, and in one of these. */
  private void candidates(int[] texts, BiConsumer<Row, int[]> consumer) {
    MergeTarget target = stage.target;
    String mismatch =
        target.matchOn().stream()
            .map(i -> "%s <> (%s)".formatted(target.qualified(column(i)), stage.incoming(i)))
            .collect(joining(" OR ", "(", ")"));
    RowMatch.none(stage)
        .pairs(
            mismatch,
            (pair, differing) -> {
              if (IntStream.of(texts)
                  .anyMatch(i -> Arrays.binarySearch(differing, i) >= 0 && isSet(pair, local(i)))) {
                consumer.accept(pair, differing);
              }
            });
  }

  /** How many local rows have each value in each of these fields. */
  private RowMarks count(int[] fields, ScratchSpace scratch) {
    List<TableColumn> columns = IntStream.of(fields).mapToObj(this::column).toList();
    RowMarks uses = new RowMarks(scratch);
    String table = stage.target.table().sql();
    SelectList list = new SelectList().add(table, columns);
    list.scan(
        stage.session,
        table,
        row -> {
          for (int i = 0; i < fields.length; i++) {
            uses.add(Row.of(fields[i] + "", row.text(i)), FIELD_AND_VALUE, 1);
          }
        });
    return uses;
  }

  private void refuse(Row pair) {
    MergeTarget target = stage.target;
    int number = LazyWorkTable.number(pair, 0);
    if (stage.aside().get(number)) {
      return;
    }
    stage.setAside(number);
    Row key = new Row();
    IntStream.range(0, target.keys()).forEach(i -> key.add(pair, local(i)));
    String theirs = matched(pair, 1);
    stage.counts.bad(
        key,
        0,
        () ->
            ("the source seems to have given this id to someone else: %s was %s. If so, set the local row's %s to NULL;"
                    + " if it is the same one, give it %1$s")
                .formatted(theirs, matched(pair, 0), column(0).name()));
  }

  private String matched(Row pair, int side) {
    return stage.target.matchOn().stream()
        .map(i -> stage.counts.value(i, pair, local(i) + side))
        .collect(joining(", "));
  }

  private TableColumn column(int field) {
    return stage.target.fields().get(field).column();
  }

  private static boolean isSet(Row row, int index) {
    return row.to(index) > row.from(index);
  }

  private static boolean isText(TableColumn column) {
    return column.type().isText() || column.type().kind() == ValueType.Kind.UUID;
  }
}
