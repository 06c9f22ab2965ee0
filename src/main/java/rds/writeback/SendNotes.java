package rds.writeback;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.database.SqlErrors;
import rds.merge.base.BaseHead;
import rds.merge.base.Conflict;
import rds.merge.base.ConflictTable;
import rds.merge.base.Edit;
import rds.merge.base.RowVersions;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;

/** What a sender has to say in its run's report. */
final class SendNotes {
  final List<RowNote> notes = new ArrayList<>();
  private boolean failed;

  static String refused(@Nullable String reason) {
    return "the source refused it: " + reason;
  }

  static String unknown(String reference) {
    return "not sent: %s is a row that the source does not have".formatted(reference);
  }

  void add(RowNote.Kind kind, String key, String detail) {
    if (notes.stream().filter(note -> note.kind() == kind).count() < StepCounts.EXAMPLES) {
      notes.add(new RowNote(kind, key, detail));
    }
  }

  /** Holds an edit that the source has refused as a conflict, so that someone can give it up. */
  void hold(ConflictTable.Entries held, BaseHead step, Edit edit, int column, String why) {
    RowVersions row = new RowVersions(edit.before(), edit.after(), edit.before());
    Conflict conflict = Conflict.of(step.step(), step.layout(), row, column).because(why);
    held.hold(edit.row().first(step.layout().keys()), conflict);
    add(RowNote.Kind.CONFLICT, conflict.key(), conflict.describe());
  }

  /**
   * Does the work unless earlier work has failed. The run has committed, so a failure only leaves
   * {@code what} is being sent for the next one.
   *
   * @return whether nothing has failed
   */
  boolean attempt(String what, Runnable work) {
    try {
      if (!failed) {
        work.run();
      }
    } catch (DataAccessException e) {
      giveUp(what, SqlErrors.failure("the database failed", e));
    } catch (Failure e) {
      giveUp(what, e);
    }
    return !failed;
  }

  private void giveUp(String what, Failure failure) {
    failed = true;
    notes.add(
        new RowNote(
            RowNote.Kind.BAD,
            what,
            "left for the next run, which will not send any twice. " + failure.getMessage()));
  }
}
