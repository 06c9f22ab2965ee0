package rds.merge;

import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.database.Session;
import rds.database.Table;
import rds.database.TableColumn;

/** Sets a few columns of rows that are there, as a small merge of its own inside a larger one. */
final class Amendment {
  private final Tally tally;
  private final Stage stage;

  Amendment(
      Session session,
      Table table,
      List<TableColumn> by,
      List<TableColumn> set,
      @Nullable String criteria,
      boolean triggersOff) {
    List<Mapped> fields = Stream.concat(by.stream(), set.stream()).map(Mapped::asStored).toList();
    Target target =
        new Target(
            table,
            fields,
            by.size(),
            criteria,
            null,
            false,
            List.of(),
            triggersOff ? Target.Rules.WITHOUT_TRIGGERS : Target.Rules.USUAL);
    tally = new Tally(target);
    stage = new Stage(session, target, tally);
  }

  /** To be filled with the columns that find each row, then those to set, then a number. */
  Work rows() {
    return stage.rows;
  }

  /** Gives the numbers of the rows that changed. */
  BitSet apply(Witness witness, Progress progress) {
    Match match = Match.of(stage, stage.rows);
    Change update =
        new Change(RowNote.Kind.UPDATE, stage, match, tally, (BitSet) match.changed.clone());
    witness.recorder().nextMerge();
    new Changes(List.of(update), List.of(), witness, progress).apply();
    witness.recorder().nextMerge();
    return match.changed;
  }
}
