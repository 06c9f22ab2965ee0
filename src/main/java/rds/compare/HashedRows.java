package rds.compare;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import rds.protocol.Digest;
import rds.spill.Spool;
import rds.spill.SpoolFile;
import rds.value.Row;

/**
 * One side's rows on disk, each with a hash of its key and one of the whole row (its weight), and a
 * summary of them all.
 */
public final class HashedRows implements AutoCloseable {
  private static final int TALLIES = 64;
  private static final int BLOCK = 1 << 13;

  /** How many keys are sorted in memory at once. */
  private static final int SORTED = 2_000_000;

  private final Spool rows;
  private final Spool hashes;
  private final ByteBuffer block = ByteBuffer.allocate(BLOCK);
  private final Row packed = new Row();
  private final long[] tallies = new long[TALLIES];
  private long count;
  private long sum;

  private interface Visitor {
    void visit(long key, long weight);
  }

  public HashedRows(Path scratch) {
    this(new SpoolFile(scratch));
  }

  public HashedRows(SpoolFile file) {
    rows = new Spool(file);
    hashes = new Spool(file);
  }

  /** See {@link Spool#shrink}. */
  public void shrink() {
    rows.shrink();
    hashes.shrink();
  }

  public Spool rows() {
    return rows;
  }

  public long count() {
    return count;
  }

  /** A weight of 0 keeps the row out of the comparison. */
  public void add(Row row, long key, long weight) {
    rows.add(row);
    if (!block.putLong(key).putLong(weight).hasRemaining()) {
      packed.clear();
      packed.add(block.array(), 0, BLOCK);
      hashes.add(packed);
      block.clear();
    }
    count++;
    if (weight != 0) {
      sum += weight;
      tallies[(int) (weight % TALLIES)] += (weight / TALLIES) % 2 * 2 - 1;
    }
  }

  /** The summary, with a sketch of this many cells unless that is 0. */
  public Digest digest(int cells) {
    return new Digest(count, sum, tallies, cells == 0 ? new long[0] : sketch(cells).numbers());
  }

  /**
   * About how many rows stand on one side only; a changed row counts twice. Each such row has moved
   * one tally up or down by chance, so the squares of the gaps add up to their number.
   */
  public long estimate(Digest other) {
    if (other.sum() == sum) {
      return 0;
    }
    double squares = 0;
    for (int i = 0; i < Math.min(TALLIES, other.tallies().length); i++) {
      squares += Math.pow((double) tallies[i] - other.tallies()[i], 2);
    }
    return Math.max(1, (long) squares);
  }

  public Sketch sketch(int cells) {
    Sketch sketch = new Sketch(cells);
    visit(sketch::add);
    return sketch;
  }

  /** Passes on the rows with these keys, in their order. */
  public void pick(KeySet keys, Consumer<Row> consumer) {
    Spool.Cursor cursor = rows.from(0);
    Row row = new Row();
    if (keys.size() > 0) {
      visit(
          (key, weight) -> {
            if (keys.contains(key)) {
              cursor.next(row);
              consumer.accept(row);
            } else {
              cursor.skip();
            }
          });
    }
  }

  /** Each key that has more than one row in the comparison. */
  public LongStream repeatedKeys() {
    long passes = 1 + count / SORTED;
    return LongStream.range(0, passes).flatMap(pass -> repeatedKeys(key -> key % passes == pass));
  }

  private LongStream repeatedKeys(LongPredicate share) {
    LongStream.Builder keys = LongStream.builder();
    visit(
        (key, weight) -> {
          if (weight != 0 && share.test(key)) {
            keys.add(key);
          }
        });
    long[] sorted = keys.build().sorted().toArray();
    return IntStream.range(1, sorted.length)
        .filter(i -> sorted[i] == sorted[i - 1] && (i == 1 || sorted[i] != sorted[i - 2]))
        .mapToLong(i -> sorted[i]);
  }

  public long bytes() {
    return rows.size() + hashes.size();
  }

  @Override
  public void close() {
    rows.close();
    hashes.close();
  }

  private void visit(Visitor visitor) {
    Row stored = new Row();
    for (Spool.Cursor cursor = hashes.from(0); cursor.hasNext(); ) {
      cursor.next(stored);
      visit(ByteBuffer.wrap(stored.bytes(), stored.from(0), BLOCK).asLongBuffer(), visitor);
    }
    visit(block.duplicate().flip().asLongBuffer(), visitor);
  }

  private static void visit(LongBuffer pairs, Visitor visitor) {
    while (pairs.hasRemaining()) {
      visitor.visit(pairs.get(), pairs.get());
    }
  }
}
