package rds.merge.apply;

import static java.util.stream.Collectors.joining;
import static rds.merge.stage.RowMatch.local;

import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.merge.outcome.RowNote.Kind;
import rds.merge.outcome.StepCounts;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;
import rds.value.Row;

/** Describes the first rows of a write that is yet to be made, for a dry run or a comparison. */
public final class ExampleRows {
  private static final int SHOWN_FIELDS = 10;

  private ExampleRows() {}

  public static void note(PendingWrite write) {
    BitSet first = RowNumbers.first(write.pending, StepCounts.EXAMPLES);
    if (first.isEmpty()) {
      return;
    }
    Stage stage = write.stage;
    if (write.kind == Kind.UPDATE) {
      write.match.pairs(stage.among(first), (pair, fields) -> noteUpdate(stage, pair, fields));
    } else {
      write.scan(first, (row, number) -> noteRow(stage, write.kind, row));
    }
  }

  private static void noteRow(Stage stage, Kind kind, Row row) {
    int fields =
        kind == Kind.INSERT && !stage.target.isKeyless() ? stage.target.synced().size() : 0;
    Stream<String> values =
        IntStream.range(stage.target.keys(), fields).mapToObj(i -> stage.counts.value(i, row, i));
    stage.counts.note(kind, row, 0, () -> values.limit(SHOWN_FIELDS).collect(joining(", ")));
  }

  private static void noteUpdate(Stage stage, Row pair, int[] differing) {
    StepCounts counts = stage.counts;
    Row key = new Row();
    IntStream.range(0, stage.target.keys()).forEach(i -> key.add(pair, local(i) + 1));
    Stream<String> changes =
        IntStream.of(differing)
            .mapToObj(
                i -> counts.value(i, pair, local(i)) + " -> " + counts.show(i, pair, local(i) + 1));
    if (differing.length > 0) {
      counts.note(Kind.UPDATE, key, 0, () -> changes.collect(joining(", ")));
    }
  }
}
