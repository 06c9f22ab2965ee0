package rds.site.journal;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import rds.Failure;
import rds.journal.Archive;
import rds.site.store.Store;

/** A journal in a cluster's store: a row for each run, and one for each of its blocks. */
public final class StoreArchive implements Archive {
  private final Store store;

  public StoreArchive(Store store) {
    this.store = store;
  }

  @Override
  public Instant now() {
    return Instant.EPOCH.plus(
        store.number("SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint"),
        ChronoUnit.MICROS);
  }

  @Override
  public Draft draft(long run) {
    discard(run);
    store.update("INSERT INTO journal (run) VALUES (?)", run);
    return new Draft() {
      private long next;

      @Override
      public long append(byte[] block, int length) {
        store.update(
            "INSERT INTO journal_blocks VALUES (?, ?, ?)", run, next, Arrays.copyOf(block, length));
        return next++;
      }

      @Override
      public void truncate(long position) {
        store.update("DELETE FROM journal_blocks WHERE run = ? AND place >= ?", run, position);
      }

      @Override
      public void seal(byte[] index, Instant written) {
        String sql = "UPDATE journal SET contents = ?, written = ? WHERE run = ?";
        if (store.update(sql, index, written, run) == 0) {
          throw Failure.passing(
              "The other nodes took this run for dead, so it was rolled back.", null);
        }
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public List<Long> drafts() {
    return runs("NOT kept ORDER BY run");
  }

  @Override
  public void keep(long run) {
    store.update("UPDATE journal SET kept = TRUE WHERE run = ?", run);
  }

  @Override
  public void discard(long run) {
    store.update("DELETE FROM journal WHERE run = ? AND NOT kept", run);
  }

  @Override
  public List<Long> entries(long first) {
    return runs("kept AND run >= ? ORDER BY run", first);
  }

  @Override
  public Optional<byte[]> index(long run) {
    return index(run, true);
  }

  @Override
  public Optional<byte[]> draftIndex(long run) {
    return index(run, false);
  }

  private Optional<byte[]> index(long run, boolean kept) {
    return store.first(
        "SELECT contents FROM journal WHERE run = ? AND kept = ? AND contents IS NOT NULL",
        (row, n) -> row.getBytes(1),
        run,
        kept);
  }

  @Override
  public ByteBuffer block(long run, long position, int length) {
    return store
        .first(
            "SELECT bytes FROM journal_blocks WHERE run = ? AND place = ?",
            (row, n) -> ByteBuffer.wrap(row.getBytes(1)),
            run,
            position)
        .orElseThrow(() -> Failure.failed("The journal no longer has all of run " + run + "."));
  }

  /** A run waits for this, so it takes a few entries at a time. */
  @Override
  public void prune(Instant before) {
    for (long run : runs("kept AND written < ? ORDER BY written LIMIT 100", before)) {
      markPruned(run);
      store.update("DELETE FROM journal WHERE run = ?", run);
    }
  }

  @Override
  public long pruned() {
    return store.number("SELECT run FROM journal_pruned");
  }

  @Override
  public void markPruned(long run) {
    store.update("UPDATE journal_pruned SET run = greatest(run, ?)", run);
  }

  private List<Long> runs(String where, Object... values) {
    return store.numbers("SELECT run FROM journal WHERE " + where, values);
  }
}
