package rds.feed.propose;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.List;
import rds.protocol.RowSink;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.value.FieldType;
import rds.value.Row;

/** Takes all of a table's rows, to tell its columns' types and to try keys on. They go to disk. */
final class TableProfile implements RowSink, AutoCloseable {
  /** Most columns that are no key show it within so many rows. */
  private static final int FIRST_ROWS = 10_000;

  /** As many as one buffer has room to compare. */
  private static final int MOST_ROWS = 150_000_000;

  private final String rowAlias;
  private final List<String> aliases;
  private final List<ColumnProfile> columns;
  private final Path folder;
  private final Spool spool;
  private final Row shortValues = new Row();
  private long rows;

  TableProfile(String rowAlias, List<String> aliases, List<String> names, Path folder) {
    this.rowAlias = rowAlias;
    this.aliases = aliases;
    this.columns = names.stream().map(ColumnProfile::new).toList();
    this.folder = folder;
    this.spool = new Spool(folder);
  }

  @Override
  public String rowAlias() {
    return rowAlias;
  }

  @Override
  public List<String> aliases() {
    return aliases;
  }

  @Override
  public void accept(Row row) {
    shortValues.clear();
    for (int i = 0; i < columns.size(); i++) {
      ColumnProfile column = columns.get(i);
      String text = row.text(i);
      String value = text == null ? "" : text.strip();
      column.longest = Math.max(column.longest, text == null ? 0 : text.length());
      column.absences += row.isAbsent(i) ? 1 : 0;
      if (value.isEmpty()) {
        column.gaps++;
      } else {
        column.add(value);
      }
      shortValues.add(value.isEmpty() || column.longest > ColumnProfile.SHORT_TEXT ? null : value);
    }
    spool.add(shortValues);
    rows++;
  }

  @Override
  public void refuse(Row row, int field, String reason) {
    columns.get(field).unreadable = true;
    accept(row);
  }

  long rows() {
    return rows;
  }

  List<ColumnProfile> columns() {
    return columns;
  }

  /** A quick test, which a key passes. */
  boolean mayBeDistinct(List<Integer> key) {
    return isDistinct(key, (int) Math.min(rows, FIRST_ROWS));
  }

  /** Whether no two rows have the same values there. Rows that lack one are not compared. */
  boolean isDistinct(List<Integer> key) {
    return rows <= MOST_ROWS && isDistinct(key, (int) rows);
  }

  /** Compares hashes, so it can only err by refusing a key. */
  private boolean isDistinct(List<Integer> key, int first) {
    List<FieldType> types = key.stream().map(column -> columns.get(column).type()).toList();
    int slots = first + first / 2 + 1;
    try (ScratchSpace scratch = new ScratchSpace(folder)) {
      LongBuffer seen = scratch.buffer(slots * Long.BYTES).asLongBuffer();
      HashStream64 stream = Hashing.xxh3_64().hashStream();
      Spool.Cursor cursor = spool.from(0);
      Row row = new Row();
      for (int n = 0; n < first; n++) {
        cursor.next(row);
        if (key.stream().allMatch(row::hasValue)) {
          stream.reset();
          for (int i = 0; i < key.size(); i++) {
            stream.putString(
                ColumnProfile.stored(types.get(i), String.valueOf(row.text(key.get(i)))));
          }
          if (!add(seen, stream.getAsLong() | 1)) {
            return false;
          }
        }
      }
      return true;
    }
  }

  /** Adds to a set in which 0 marks a free slot. False if the hash was there. */
  private static boolean add(LongBuffer set, long hash) {
    int slot = Math.floorMod(hash >> 1, set.capacity());
    while (set.get(slot) != 0) {
      if (set.get(slot) == hash) {
        return false;
      }
      slot = (slot + 1) % set.capacity();
    }
    set.put(slot, hash);
    return true;
  }

  @Override
  public void close() {
    spool.close();
  }
}
