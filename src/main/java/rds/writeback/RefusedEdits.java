package rds.writeback;

import java.util.ArrayList;
import java.util.List;
import rds.merge.base.Conflict;
import rds.merge.base.ConflictTable;
import rds.merge.base.Edit;
import rds.merge.base.RowLayout;
import rds.merge.base.RowVersions;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;

/** Holds as conflicts the edits that a source has refused, so that someone can give them up. */
final class RefusedEdits {
  final List<RowNote> notes = new ArrayList<>();
  private final long step;
  private final RowLayout layout;

  RefusedEdits(long step, RowLayout layout) {
    this.step = step;
    this.layout = layout;
  }

  void add(ConflictTable.Entries held, Edit edit, int column, String why) {
    RowVersions row = new RowVersions(edit.before(), edit.after(), edit.before());
    Conflict conflict = Conflict.of(step, layout, row, column).because(why);
    held.hold(edit.row().first(layout.keys()), conflict);
    if (notes.size() < StepCounts.EXAMPLES) {
      notes.add(new RowNote(RowNote.Kind.CONFLICT, conflict.key(), conflict.describe()));
    }
  }
}
