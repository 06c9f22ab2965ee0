package rds.merge.base;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import rds.database.Session;
import rds.spill.LongMap;
import rds.spill.ScratchSpace;

/**
 * The rows that a step's next run must look at again: those with a conflict, each with the side
 * that someone has chosen, and those that wait for another row, which have no conflict to show.
 */
public final class ConflictTable {
  private static final String OPEN = "shown IS NOT NULL AND kept IS NULL";

  /** What a map has for an entry: that no side is chosen, or which. */
  private static final int STORED = 1;

  private static final int KEEPS_LOCAL = 2;
  private static final int KEEPS_SOURCE = 3;

  private final StepTable table;

  public ConflictTable(Session session, long step) {
    table =
        new StepTable(
            session,
            step,
            "rds_conflicts",
            List.of("id"),
            "id BIGINT NOT NULL",
            "row_key BYTES NOT NULL",
            "shown BYTES",
            "kept VARCHAR(10)");
  }

  /** Creates the table if need be, in the DDL phase. */
  public void create() {
    table.create();
  }

  /** Hands over the conflicts for which no side has been chosen. */
  public void forEachOpen(Consumer<Conflict> consumer) {
    table.scan(
        List.of("id", "shown"),
        OPEN + " ORDER BY id",
        row -> consumer.accept(Conflict.read(StepTable.number(row, 0), StepTable.bytes(row, 1))));
  }

  /** Chooses a side for the open conflict with this id, or else for all, and counts them. */
  public long choose(@Nullable Long id, Side side) {
    return table.exists()
        ? table.update("kept = '" + side + "'", OPEN + (id == null ? "" : " AND id = " + id))
        : 0;
  }

  /** Reads differently once someone has chosen a side, or a run has carried that out. */
  public String choices() {
    return table.exists() ? "" + table.count("kept IS NOT NULL", Integer.MAX_VALUE) : "0";
  }

  /** Reads the entries, and hands over the key of each. */
  public Entries read(Consumer<RowValues> keys, ScratchSpace scratch) {
    Entries entries = new Entries(scratch);
    table.scan(
        List.of("id", "row_key", "kept"),
        "1 = 1",
        row -> {
          String kept = row.text(2);
          entries.stored.put(
              StepTable.number(row, 0),
              kept == null
                  ? STORED
                  : Side.valueOf(kept) == Side.LOCAL ? KEEPS_LOCAL : KEEPS_SOURCE);
          keys.accept(requireNonNull(PackedValues.first(StepTable.bytes(row, 1))));
        });
    return entries;
  }

  /** The entries as they were read. */
  public final class Entries {
    private final LongMap stored;
    private final LongMap wanted;

    private Entries(ScratchSpace scratch) {
      stored = new LongMap(scratch);
      wanted = new LongMap(scratch);
    }

    public @Nullable Side choice(Conflict conflict) {
      long number = stored.get(conflict.id());
      return number == KEEPS_LOCAL ? Side.LOCAL : number == KEEPS_SOURCE ? Side.SOURCE : null;
    }

    /** Adds the conflict, or keeps it with its choice. */
    public void hold(RowValues key, Conflict conflict) {
      put(conflict.id(), key, conflict.toBytes());
    }

    /** Takes back a choice that cannot be carried out. */
    public void reopen(Conflict conflict) {
      if (choice(conflict) != null) {
        table.update("kept = NULL", "id = " + conflict.id());
      }
    }

    /** Has the next run look at the row with this id. */
    public void revisit(long id, RowValues key) {
      put(id, key, null);
    }

    /** Stores the new entries. */
    public void flush() {
      table.flush();
    }

    /** Deletes the entries that have not been asked for again. */
    public void dropOthers() {
      Consumer<LongConsumer> others =
          out ->
              stored.forEach(
                  (id, any) -> {
                    if (wanted.get(id) == 0) {
                      out.accept(id);
                    }
                  });
      StepTable.among("id", others, table::delete);
    }

    private void put(long id, RowValues key, byte @Nullable [] shown) {
      if (wanted.put(id, 1) == 0 && stored.get(id) == 0) {
        table.add(id, PackedValues.of(key), shown, null);
      }
    }
  }
}
