package rds.spill;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import rds.Failure;
import rds.value.Row;

/**
 * A number for each of any amount of rows, in any size of heap. It is 0 until it is set. A row is
 * known by 96 bits of a hash of some of its values.
 */
public final class RowMarks {
  /** A slot is the hash, whose first half is never 0, and then the number. */
  private static final int SLOT = 16;

  private static final int NUMBER = 12;
  private static final int MOST_BYTES = 1 << 30;

  private final HashStream128 stream = Hashing.murmur3_128().hashStream();
  private final ScratchSpace scratch;
  private ByteBuffer slots;
  private int size;

  public RowMarks(ScratchSpace scratch) {
    this.scratch = scratch;
    slots = scratch.buffer(16 * SLOT);
  }

  public int get(Row row, int[] columns) {
    HashValue128 hash = hash(row, columns);
    return slots.getInt(slot(high(hash), hash.getAsInt()) + NUMBER);
  }

  public void put(Row row, int[] columns, int number) {
    HashValue128 hash = hash(row, columns);
    if (put(high(hash), hash.getAsInt(), number) && ++size > slots.capacity() / SLOT / 4 * 3) {
      grow();
    }
  }

  public void add(Row row, int[] columns, int more) {
    put(row, columns, get(row, columns) + more);
  }

  /** Lowers the row's number by one. False if it was 0. */
  public boolean take(Row row, int[] columns) {
    boolean any = get(row, columns) > 0;
    if (any) {
      add(row, columns, -1);
    }
    return any;
  }

  /** True if the hash is new. */
  private boolean put(long high, int low, int number) {
    int slot = slot(high, low);
    boolean free = slots.getLong(slot) == 0;
    slots.putLong(slot, high).putInt(slot + Long.BYTES, low).putInt(slot + NUMBER, number);
    return free;
  }

  private int slot(long high, int low) {
    int mask = slots.capacity() - 1;
    int slot = (low * SLOT) & mask;
    while (slots.getLong(slot) != 0
        && (slots.getLong(slot) != high || slots.getInt(slot + Long.BYTES) != low)) {
      slot = (slot + SLOT) & mask;
    }
    return slot;
  }

  private void grow() {
    if (slots.capacity() >= MOST_BYTES) {
      throw Failure.failed(
          "This run would have to tell more than 50 million rows apart, in a table with no key or at the end of a cascade. Give the table a key, or change those rows first.");
    }
    ByteBuffer old = slots;
    slots = scratch.buffer(2 * old.capacity());
    for (int slot = 0; slot < old.capacity(); slot += SLOT) {
      if (old.getLong(slot) != 0) {
        put(old.getLong(slot), old.getInt(slot + Long.BYTES), old.getInt(slot + NUMBER));
      }
    }
  }

  private HashValue128 hash(Row row, int[] columns) {
    stream.reset();
    for (int i : columns) {
      int length = row.to(i) - row.from(i);
      stream.putInt(row.hasValue(i) ? length : -1).putBytes(row.bytes(), row.from(i), length);
    }
    return stream.get();
  }

  private static long high(HashValue128 hash) {
    return hash.getMostSignificantBits() | 1;
  }
}
