package rds.compare;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * An invertible Bloom lookup table of keys, each weighted by the hashes of its rows. Take one
 * side's sketch from the other's, and keys with equal rows cancel. What is left can be read back if
 * there are about half as many cells again as keys.
 */
public final class Sketch {
  /** Each key has one cell in each of this many equal parts. */
  private static final int PARTS = 4;

  /** Per cell, the sums of: the weight, weight times key, and weight times the key's check. */
  private final long[] sums;

  private final int partSize;

  /** An empty sketch of at least this many cells. */
  public Sketch(int cells) {
    partSize = (cells + PARTS - 1) / PARTS;
    sums = new long[3 * PARTS * partSize];
  }

  public long[] numbers() {
    return sums;
  }

  public void add(long key, long weight) {
    long keyed = Field61.multiply(weight, key);
    long checked = Field61.multiply(weight, check(key));
    for (int part = 0; part < PARTS; part++) {
      int at = 3 * cell(key, part);
      sums[at] = Field61.add(sums[at], weight);
      sums[at + 1] = Field61.add(sums[at + 1], keyed);
      sums[at + 2] = Field61.add(sums[at + 2], checked);
    }
  }

  /**
   * The keys whose weights differ in the other side's sketch, or empty if there are too many to
   * read. This uses the sketch up.
   */
  public Optional<KeySet> differences(long[] other) {
    if (other.length != sums.length) {
      return Optional.empty();
    }
    BitSet unread = new BitSet();
    for (int i = 0; i < sums.length; i++) {
      sums[i] = Field61.add(sums[i], Field61.negate(Math.floorMod(other[i], Field61.PRIME)));
      unread.set(i / 3);
    }
    KeySet keys = new KeySet();
    for (int cell = 0; !unread.isEmpty(); ) {
      cell = unread.nextSetBit(cell < unread.length() ? cell : 0);
      unread.clear(cell);
      long weight = sums[3 * cell];
      long key = weight == 0 ? 0 : Field61.multiply(sums[3 * cell + 1], Field61.inverse(weight));
      if (weight != 0 && sums[3 * cell + 2] == Field61.multiply(weight, check(key))) {
        // Only a forged or damaged sketch yields a key twice, or more keys than it has cells.
        if (!keys.add(key) || keys.size() > PARTS * partSize) {
          return Optional.empty();
        }
        add(key, Field61.negate(weight));
        IntStream.range(0, PARTS).forEach(part -> unread.set(cell(key, part)));
      }
    }
    return Arrays.stream(sums).allMatch(sum -> sum == 0) ? Optional.of(keys) : Optional.empty();
  }

  private int cell(long key, int part) {
    return part * partSize + (int) (((Field61.mix(key + part + 1) >>> 32) * partSize) >>> 32);
  }

  private static long check(long key) {
    return Field61.mix(key) >>> 4;
  }
}
