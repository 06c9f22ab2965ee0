package rds.merge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import rds.merge.plan.MergeTarget;
import rds.merge.record.Cascades;
import rds.merge.record.TableRows;
import rds.merge.stage.Stage;
import rds.spill.RowMarks;
import rds.spill.ScratchSpace;
import rds.value.Row;

/** The rows that one merge of an undo may take or change by a cascade: those that its run wrote. */
final class OwnRows implements Cascades.Guard, AutoCloseable {
  private record Staged(Stage stage, boolean removed) {}

  private record Question(String table, boolean deleting) {}

  private final ScratchSpace scratch;
  private final List<Staged> staged = new ArrayList<>();
  private final Map<Question, RowMarks> answers = new HashMap<>();

  OwnRows(ScratchSpace outer) {
    scratch = outer.another();
  }

  /** Adds the rows that match the stage's. Unless they are to be removed, they may only change. */
  void add(Stage stage, boolean removed) {
    staged.add(new Staged(stage, removed));
  }

  @Override
  public Predicate<Row> permits(TableRows table, boolean deleting) {
    RowMarks own =
        answers.computeIfAbsent(
            new Question(table.table().sql(), deleting), any -> read(table, deleting));
    int[] identity = table.identity();
    return row -> own.get(row, identity) != 0;
  }

  private RowMarks read(TableRows table, boolean deleting) {
    RowMarks own = new RowMarks(scratch);
    int[] identity = table.identity();
    for (Staged each : staged) {
      MergeTarget target = each.stage().target;
      if (target.table().sql().equals(table.table().sql()) && (each.removed() || !deleting)) {
        String pairs = table.session().dialect().from(target.join(each.stage().rows.table));
        table.scan(pairs, row -> own.put(row, identity, 1));
      }
    }
    return own;
  }

  @Override
  public void close() {
    scratch.close();
  }
}
