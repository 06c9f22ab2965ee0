package rds.merge.plan;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Predicate;
import rds.Failure;
import rds.spill.ScratchSpace;
import rds.value.Row;
import rds.value.ValueType;

/** Pairs of values, found by the first exactly as its type stores it, in any size of heap. */
public final class IdMap {
  private static final Hasher64 HASHER = Hashing.xxh3_64(new Random().nextLong());
  private static final int MOST_BYTES = 1 << 30;

  /**
   * An entry is the lengths of its key and value, a byte for "ambiguous", the key and the value.
   */
  private static final int VALUE_LENGTH = 4;

  private static final int AMBIGUOUS = 8;
  private static final int HEAD = 9;

  private final ValueType type;
  private final ScratchSpace scratch;
  private final Row buffer = new Row();
  private ByteBuffer entries;

  /** Each is a key's hash in the high half, and where its entry starts, plus one, in the low. */
  private LongBuffer slots;

  private int size;

  public IdMap(ValueType type, ScratchSpace scratch) {
    this.type = type;
    this.scratch = scratch;
    entries = scratch.buffer(1 << 10);
    slots = scratch.buffer(1 << 7).asLongBuffer();
  }

  /** Gives the key's entry, which keeps its first value and is ambiguous if this one differs. */
  public int put(Row keys, int key, Row values, int value) {
    int hash = hash(keys, key);
    int slot = slot(hash, keys, key);
    int entry = (int) slots.get(slot) - 1;
    if (entry >= 0) {
      if (!holds(entry, values, value)) {
        entries.put(entry + AMBIGUOUS, (byte) 1);
      }
      return entry;
    }
    int keyLength = keys.to(key) - keys.from(key);
    int valueLength = values.to(value) - values.from(value);
    while (entries.remaining() < HEAD + keyLength + valueLength) {
      entries = doubled(entries.capacity()).put(entries.flip());
    }
    entry = entries.position();
    entries.putInt(keyLength).putInt(valueLength).put((byte) 0);
    entries.put(keys.bytes(), keys.from(key), keyLength);
    entries.put(values.bytes(), values.from(value), valueLength);
    slots.put(slot, (long) hash << 32 | (entry + 1));
    if (++size > slots.capacity() / 4 * 3) {
      growSlots();
    }
    return entry;
  }

  /** The key's entry, or -1. */
  public int find(Row row, int index) {
    return (int) slots.get(slot(hash(row, index), row, index)) - 1;
  }

  public boolean isAmbiguous(int entry) {
    return entries.get(entry + AMBIGUOUS) != 0;
  }

  /** Adds the entry's value to the row. */
  public void addValueTo(int entry, Row out) {
    out.add(entries, entry + HEAD + entries.getInt(entry), entries.getInt(entry + VALUE_LENGTH));
  }

  public int number(int entry) {
    buffer.clear();
    addValueTo(entry, buffer);
    return LazyWorkTable.number(buffer, 0);
  }

  /** Whether each key that has one value here has that one value there too. */
  public boolean isKeptBy(IdMap later) {
    return allCertain(
        pair -> {
          int there = later.find(pair, 0);
          return there >= 0 && !later.isAmbiguous(there) && later.holds(there, pair, 1);
        });
  }

  /** Each value that has one key, with that key. */
  public IdMap inverted(ValueType valueType) {
    IdMap inverse = new IdMap(valueType, scratch);
    allCertain(pair -> inverse.put(pair, 1, pair, 0) >= 0);
    return inverse;
  }

  /** Whether every key that has one value passes the test, as a row of the two. */
  private boolean allCertain(Predicate<Row> test) {
    Row pair = new Row();
    for (int entry = 0; entry < entries.position(); ) {
      pair.clear();
      addKeyTo(entry, pair);
      addValueTo(entry, pair);
      if (!isAmbiguous(entry) && !test.test(pair)) {
        return false;
      }
      entry += HEAD + entries.getInt(entry) + entries.getInt(entry + VALUE_LENGTH);
    }
    return true;
  }

  private void addKeyTo(int entry, Row out) {
    out.add(entries, entry + HEAD, entries.getInt(entry));
  }

  private boolean holds(int entry, Row row, int index) {
    buffer.clear();
    addValueTo(entry, buffer);
    return Arrays.equals(
        buffer.bytes(), buffer.from(0), buffer.to(0), row.bytes(), row.from(index), row.to(index));
  }

  private int hash(Row row, int index) {
    return (int)
        HASHER.hashBytesToLong(row.bytes(), row.from(index), end(row, index) - row.from(index));
  }

  private int end(Row row, int index) {
    return type.significantEnd(row.bytes(), row.from(index), row.to(index));
  }

  /** The key's slot, or the empty one that it would take. */
  private int slot(int hash, Row row, int index) {
    int mask = slots.capacity() - 1;
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      long found = slots.get(slot);
      if (found == 0 || ((int) (found >> 32) == hash && hasKey((int) found - 1, row, index))) {
        return slot;
      }
    }
  }

  private boolean hasKey(int entry, Row row, int index) {
    buffer.clear();
    addKeyTo(entry, buffer);
    return Arrays.equals(
        buffer.bytes(),
        buffer.from(0),
        end(buffer, 0),
        row.bytes(),
        row.from(index),
        end(row, index));
  }

  private void growSlots() {
    LongBuffer wider = doubled(slots.capacity() * Long.BYTES).asLongBuffer();
    int mask = wider.capacity() - 1;
    for (int old = 0; old < slots.capacity(); old++) {
      long found = slots.get(old);
      if (found != 0) {
        int slot = (int) (found >> 32) & mask;
        while (wider.get(slot) != 0) {
          slot = (slot + 1) & mask;
        }
        wider.put(slot, found);
      }
    }
    slots = wider;
  }

  private ByteBuffer doubled(int bytes) {
    if (bytes >= MOST_BYTES) {
      throw Failure.failed(
          "A <Lookup> or <MatchOn> has more than 1 GB of ids to pair. Split the table, or copy the source's ids as they are.");
    }
    return scratch.buffer(2 * bytes);
  }
}
