package rds.merge.ids;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.schema.TableColumn;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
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
record ReusedKeys(Stage stage, StepCounts tally, ScratchSpace outer) {
  private static final int[] BOTH = {0, 1};

  void setAside() {
    MergeTarget target = stage.target;
    List<MappedColumn> fields = target.synced();
    int[] texts =
        IntStream.range(target.keys(), fields.size())
            .filter(i -> isText(fields.get(i).column()) && !target.matchOn().contains(i))
            .toArray();
    boolean[] any = {false};
    if (texts.length > 0) {
      suspects(texts, (pair, differing) -> any[0] = true);
    }
    if (!any[0]) {
      return;
    }
    try (ScratchSpace scratch = outer.another()) {
      RowMarks counts = count(texts, scratch);
      suspects(
          texts,
          (pair, differing) -> {
            if (IntStream.of(texts)
                .filter(i -> Arrays.binarySearch(differing, i) < 0 && isSet(pair, local(i)))
                .noneMatch(i -> counts.get(Row.of(i + "", pair.text(local(i))), BOTH) == 1)) {
              refuse(pair);
            }
          });
    }
  }

  /** The pairs that differ in a column to match on, and in one of these. */
  private void suspects(int[] texts, BiConsumer<Row, int[]> consumer) {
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
    RowMarks counts = new RowMarks(scratch);
    stage.session.scan(
        Query.of(
            columns.stream()
                .map(TableColumn::sql)
                .collect(joining(", ", "SELECT ", " FROM " + stage.target.table().sql()))),
        ResultColumn.first(columns.stream().map(TableColumn::type).toList()),
        row -> {
          for (int i = 0; i < fields.length; i++) {
            counts.add(Row.of(fields[i] + "", row.text(i)), BOTH, 1);
          }
        });
    return counts;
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
    tally.bad(
        key,
        0,
        () ->
            ("the source seems to have given this id to someone else: %s was %s. If so, set the local row's %s to NULL;"
                    + " if it is the same one, give it %1$s")
                .formatted(theirs, matched(pair, 0), column(0).name()));
  }

  private String matched(Row pair, int side) {
    return stage.target.matchOn().stream()
        .map(i -> tally.value(i, pair, local(i) + side))
        .collect(joining(", "));
  }

  private TableColumn column(int field) {
    return stage.target.fields().get(field).column();
  }

  /** Where a pair has the field's local value. The incoming one follows it. */
  private static int local(int field) {
    return 1 + 2 * field;
  }

  private static boolean isSet(Row row, int index) {
    return row.to(index) > row.from(index);
  }

  private static boolean isText(TableColumn column) {
    return column.type().isText() || column.type().kind() == ValueType.Kind.UUID;
  }
}
