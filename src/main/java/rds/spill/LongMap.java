package rds.spill;

import java.nio.LongBuffer;
import rds.Failure;

/** A number for each of any amount of hashes, in any size of heap. It is 0 until it is set. */
public final class LongMap {
  private static final int MOST_BYTES = 1 << 30;

  private final ScratchSpace scratch;

  /** Pairs of a hash plus one, which is never 0, and its number. */
  private LongBuffer slots;

  private int size;

  /** Takes a hash and its number. */
  public interface Visitor {
    void visit(long hash, long number);
  }

  public LongMap(ScratchSpace scratch) {
    this.scratch = scratch;
    slots = scratch.buffer(1 << 8).asLongBuffer();
  }

  public long get(long hash) {
    return slots.get(slot(hash) + 1);
  }

  /** The hash must not be negative. Gives the number that it had. */
  public long put(long hash, long number) {
    int slot = slot(hash);
    boolean free = slots.get(slot) == 0;
    long before = slots.get(slot + 1);
    slots.put(slot, hash + 1).put(slot + 1, number);
    if (free && ++size > slots.capacity() / 8 * 3) {
      grow();
    }
    return before;
  }

  /** How many hashes have been given a number. */
  public int size() {
    return size;
  }

  /** Visits those whose number is not 0, in no order. */
  public void forEach(Visitor visitor) {
    for (int slot = 0; slot < slots.capacity(); slot += 2) {
      if (slots.get(slot + 1) != 0) {
        visitor.visit(slots.get(slot) - 1, slots.get(slot + 1));
      }
    }
  }

  /** A run may have hundreds of maps, so they leave the heap while they are small. */
  static int nextSize(int bytes) {
    return bytes < 1 << 19 ? 2 * bytes : Math.max(2 * bytes, 1 << 23);
  }

  private int slot(long hash) {
    int mask = slots.capacity() - 1;
    // Hashes that come in the order of another map's slots would else pile up in a small one.
    int slot = (int) (((hash ^ mask) * 0x9E3779B97F4A7C15L) >>> 32) & mask & ~1;
    while (slots.get(slot) != 0 && slots.get(slot) != hash + 1) {
      slot = (slot + 2) & mask;
    }
    return slot;
  }

  private void grow() {
    int bytes = slots.capacity() * Long.BYTES;
    if (bytes >= MOST_BYTES) {
      throw Failure.failed(
          "A step can sync 50 million rows in both directions. Split the table with <SQLCriteria>.");
    }
    LongBuffer old = slots;
    slots = scratch.buffer(nextSize(bytes)).asLongBuffer();
    for (int from = 0; from < old.capacity(); from += 2) {
      if (old.get(from) != 0) {
        int slot = slot(old.get(from) - 1);
        slots.put(slot, old.get(from)).put(slot + 1, old.get(from + 1));
      }
    }
  }
}
