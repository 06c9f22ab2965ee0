package rds.respond;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import rds.Failure;
import rds.compare.KeySet;
import rds.protocol.Dataset;
import rds.source.SourceQuery;
import rds.spill.Spool;
import rds.task.xml.Place;
import rds.value.Row;

/**
 * One dataset of a task with {@code RunSQL}: the rows of its query, and those that are sent again.
 */
final class QueueRows {
  private static final Hasher64 HASHER = Hashing.xxh3_64();

  private final SourceQuery source;
  private final Spool fresh;
  private final Spool resent;
  private final int[] key;

  /** For each other reading of the query, which of the fresh rows it lacked. */
  private final List<Predicate<Row>> lacking = new ArrayList<>();

  /** With no {@code key}, only an equal row replaces another. */
  QueueRows(SourceQuery source, List<String> key, Spool fresh, Spool resent) {
    this.source = source;
    this.fresh = fresh;
    this.resent = resent;
    List<String> names = source.dataset().columnNames();
    this.key =
        key.isEmpty() || !names.containsAll(key)
            ? IntStream.range(0, names.size()).toArray()
            : key.stream().mapToInt(names::indexOf).toArray();
  }

  Dataset dataset() {
    return source.dataset();
  }

  boolean hasFresh() {
    return fresh.size() > 0;
  }

  /**
   * Takes rows that were marked earlier, the newest batch first. A later row with the same key
   * replaces one, so a bad row is mended by queueing it again.
   */
  void resend(List<Consumer<Consumer<Row>>> batches) {
    KeySet earlier = new KeySet();
    batches.forEach(batch -> batch.accept(row -> earlier.add(hash(row))));
    if (earlier.size() == 0) {
      return;
    }
    KeySet replaced = new KeySet();
    fresh.forEach(
        row -> {
          if (earlier.contains(hash(row))) {
            replaced.add(hash(row));
          }
        });
    for (Consumer<Consumer<Row>> batch : batches) {
      KeySet own = new KeySet();
      batch.accept(
          row -> {
            if (!replaced.contains(hash(row))) {
              own.add(hash(row));
              resent.add(row);
            }
          });
      own.stream().forEach(replaced::add);
    }
  }

  /**
   * Compares with what the query gave before or after a {@code RunSQL}. A row that it gives
   * throughout is not marked, and will come again by itself.
   */
  void compare(Spool other) {
    if (sum(other) != sum(fresh)) {
      KeySet keys = new KeySet();
      other.forEach(row -> keys.add(hash(row)));
      lacking.add(row -> !keys.contains(hash(row)));
    }
  }

  /** Fails if the task marks rows, and more have left the query than it gave. */
  void requireSent(long gone, Place place) {
    long[] sent = {0};
    fresh.forEach(row -> sent[0]++);
    if (!lacking.isEmpty() && gone > sent[0]) {
      throw Failure.failed(
          ("%s: <RunSQL> marks %,d rows, but the query's limit lets only %,d be sent, so nothing was marked."
                  + " Give the statement the same order and limit, or remove the query's.")
              .formatted(place, gone, sent[0]));
    }
  }

  /** The rows that would be lost if the caller did not store them. */
  void marked(Consumer<Row> consumer) {
    resent.forEach(consumer);
    if (!lacking.isEmpty()) {
      fresh.forEach(
          row -> {
            if (lacking.stream().anyMatch(lacks -> lacks.test(row))) {
              consumer.accept(row);
            }
          });
    }
  }

  /** All that is to be sent, which needs the database no longer. */
  SourceQuery all() {
    return source.giving(
        consumer -> {
          resent.forEach(consumer);
          fresh.forEach(consumer);
        });
  }

  private long sum(Spool rows) {
    long[] sum = {0};
    rows.forEach(row -> sum[0] += hash(row));
    return sum[0];
  }

  private long hash(Row row) {
    long hash = 0;
    for (int column : key) {
      long value =
          row.hasValue(column)
              ? HASHER.hashBytesToLong(
                  row.bytes(), row.from(column), row.to(column) - row.from(column))
              : 1;
      hash = HASHER.hashLongLongToLong(hash, value);
    }
    return hash >>> 1;
  }
}
