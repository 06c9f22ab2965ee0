package rds.merge.ids;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.apply.ChangeSet;
import rds.merge.apply.PendingWrite;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowMatch;
import rds.merge.stage.Stage;

/** Sets a few columns of rows that are there, as a small merge of its own inside a larger one. */
final class ColumnUpdate {
  private final StepCounts tally;
  private final Stage stage;

  ColumnUpdate(
      Session session,
      Table table,
      List<TableColumn> by,
      List<TableColumn> set,
      @Nullable String criteria,
      boolean triggersOff) {
    List<MappedColumn> fields =
        Stream.concat(by.stream(), set.stream()).map(MappedColumn::asStored).toList();
    MergeTarget target =
        new MergeTarget(
            table,
            fields,
            by.size(),
            criteria,
            null,
            false,
            List.of(),
            triggersOff ? MergeTarget.Rules.WITHOUT_TRIGGERS : MergeTarget.Rules.USUAL);
    tally = new StepCounts(target);
    stage = new Stage(session, target, tally);
  }

  /** To be filled with the columns that find each row, then those to set, then a number. */
  LazyWorkTable rows() {
    return stage.rows;
  }

  /** Gives the numbers of the rows that changed. */
  BitSet apply(RecordedWrites witness, Progress progress) {
    RowMatch match = RowMatch.of(stage, stage.rows);
    PendingWrite update =
        new PendingWrite(RowNote.Kind.UPDATE, stage, match, tally, (BitSet) match.changed.clone());
    witness.recorder().nextMerge();
    new ChangeSet(List.of(update), List.of(), witness, progress).apply();
    witness.recorder().nextMerge();
    return match.changed;
  }
}
