package rds.merge.stage;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.WorkTable;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SelectList;
import rds.value.Row;

/**
 * Settles staged rows that share a key. The last wins, unless their keys differed at the source, or
 * so many differ in their values that the key must be the wrong one.
 */
public final class Duplicates {
  /** A few repeats, or a tenth of the rows, can be corrections. */
  private static final int FEW = 5;

  private final Stage stage;

  private final MergeTarget target;
  private final int fields;

  /** The last row of the group that is being read. */
  private final Row last = new Row();

  private long differing;

  private Duplicates(Stage stage) {
    this.stage = stage;

    this.target = stage.target;
    this.fields = target.fields().size();
  }

  /**
   * False if every key is there once.
   *
   * @param total how many rows the source has
   */
  public static boolean settle(Stage stage, LongSupplier total) {
    String key = stage.rows.table.keyList();
    long repeated =
        stage.keys.fill(
            key + ", MAX(" + WorkTable.NUMBER + ")",
            stage.rows.name() + " GROUP BY " + key + " HAVING COUNT(*) > 1");
    if (repeated > 0) {
      stage.keys.filled();
      Duplicates duplicates = new Duplicates(stage);
      duplicates.settle();
      duplicates.requireFew(total);
    }
    return repeated > 0;
  }

  private void settle() {
    BitSet collided = new BitSet();
    Map<Integer, String> spellings = new HashMap<>();
    scan(
        row -> {
          if (!isSameKey(row)) {
            collided.set(number(last));
            if (spellings.size() < StepCounts.EXAMPLES) {
              spellings.put(number(last), sentKey(row) + " from " + sentKey(last));
            }
          }
        });
    scan(
        row -> {
          int number = number(row);
          boolean collides = collided.get(number(last));
          if (stage.aside().get(number) || (number == number(last) && !collides)) {
            return;
          }
          stage.setAside(number);
          if (collides) {
            String keys = spellings.getOrDefault(number(last), "this one from another");
            stage.counts.bad(row, 0, () -> "keys collide: the table cannot tell " + keys);
          } else {
            differing +=
                stage.aside().get(number(last)) || agrees(row, target.synced().size()) ? 0 : 1;
            stage.counts.count(RowNote.Kind.DUPLICATE, 1);
            stage.counts.note(RowNote.Kind.DUPLICATE, row, 0, () -> "a later row has the same key");
          }
        });
  }

  private void requireFew(LongSupplier total) {
    if (differing <= FEW || target.rules().lastWins()) {
      return;
    }
    long rows = total.getAsLong();
    if (differing * 10 > rows) {
      throw Failure.failed(
          ("%,d of the %,d rows for %s repeat a key with other values, as %s does, so nothing was changed."
                  + target.cure(
                      " Add to <Key> the columns that tell the rows apart, or say <Duplicates>Last</Duplicates> to keep only the last of each.",
                      " Give the target's key the type and collation of the source's, or leave the table out with --exclude."))
              .formatted(differing, rows, target.table().label(), stage.counts.key(last, 0)));
    }
  }

  /** The column's collation may have equated two keys, or their conversion. */
  private boolean isSameKey(Row row) {
    return agrees(row, target.keys()) && Objects.equals(notedKey(row), notedKey(last));
  }

  /** The key as the source sent it, if that is not how the table stores it. */
  private @Nullable String notedKey(Row row) {
    String note = row.text(fields + 1);
    return note == null || note.length() == fields ? null : note.substring(fields);
  }

  private String sentKey(Row row) {
    String noted = notedKey(row);
    return noted == null
        ? stage.counts.key(row, 0)
        : "\"" + noted.replaceAll("\\p{Cntrl}", " ") + "\"";
  }

  /** Whether the row's first values are those of the last one. */
  private boolean agrees(Row row, int values) {
    Row pair = new Row();
    for (int i = 0; i < values; i++) {
      pair.clear();
      pair.add(row, i);
      pair.add(last, i);
      if (!target.fields().get(i).column().type().same(pair, 0, 1)) {
        return false;
      }
    }
    return true;
  }

  private int number(Row row) {
    return LazyWorkTable.number(row, fields);
  }

  /** Each row whose key is repeated, group by group, and the last of each first. */
  private void scan(Consumer<Row> consumer) {
    String from =
        "%s rds_b, %s rds_a WHERE %s ORDER BY rds_b.%s, rds_a.%4$s DESC"
            .formatted(
                stage.keys.name(),
                stage.rows.name(),
                stage.keys.sameKey("rds_a", "rds_b"),
                WorkTable.NUMBER);
    SelectList list =
        new SelectList()
            .add("rds_a", stage.rows.table.columns())
            .number("rds_b." + WorkTable.NUMBER);
    list.scan(
        stage.session,
        from,
        row -> {
          if (number(row) == LazyWorkTable.number(row, fields + 2)) {
            last.clear();
            IntStream.range(0, row.size()).forEach(i -> last.add(row, i));
          }
          consumer.accept(row);
        });
  }
}
