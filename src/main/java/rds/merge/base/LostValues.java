package rds.merge.base;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import rds.database.Session;
import rds.merge.outcome.RowNote;

/**
 * The values that have lost a conflict, from the commit that decides it until a run has ended with
 * them in its report. So the next run reports those of one that was killed in between.
 */
public final class LostValues {
  private final StepTable table;

  public LostValues(Session session, long step) {
    table =
        new StepTable(
            session, step, "rds_lost", List.of("id"), "id BIGINT NOT NULL", "note BYTES NOT NULL");
  }

  /** Creates the table if need be, in the DDL phase. */
  public void create() {
    table.create();
  }

  public List<RowNote> read() {
    List<RowNote> notes = new ArrayList<>();
    table.scan(
        List.of("note"),
        "1 = 1 ORDER BY id",
        row -> {
          RowValues note = requireNonNull(PackedValues.first(StepTable.bytes(row, 0)));
          notes.add(
              new RowNote(
                  RowNote.Kind.LOST, requireNonNull(note.get(0)), requireNonNull(note.get(1))));
        });
    return notes;
  }

  /** Adds these after the {@code earlier} ones that {@link #read} gave. */
  public void add(List<RowNote> notes, int earlier) {
    for (int i = 0; i < notes.size(); i++) {
      table.add(
          earlier + i, PackedValues.of(RowValues.of(notes.get(i).key(), notes.get(i).detail())));
    }
    table.flush();
  }

  public void clear() {
    table.delete("1 = 1");
  }
}
