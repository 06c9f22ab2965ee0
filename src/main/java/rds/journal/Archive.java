package rds.journal;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Where a journal's bytes lie: for each run some blocks, and an index of them. A run's entry is a
 * draft until it is known that its transaction committed.
 */
public interface Archive {
  /** The time by the one clock that orders all entries, whichever machine writes them. */
  Instant now();

  /** Starts a run's entry, in place of any earlier draft of it. */
  Draft draft(long run);

  /** The runs that have drafts. */
  List<Long> drafts();

  /** Makes a sealed draft an entry, durably. */
  void keep(long run);

  /** Deletes a run's draft. */
  void discard(long run);

  /** The runs that have entries, from this one on, in order. */
  List<Long> entries(long first);

  /** The index of a run's entry. */
  Optional<byte[]> index(long run);

  /** The index of a run's draft; empty if that was never sealed. */
  Optional<byte[]> draftIndex(long run);

  /** A block of an entry, or of a sealed draft. */
  ByteBuffer block(long run, long position, int length);

  /** Deletes the entries written before this time. It may put that off for up to an hour. */
  void prune(Instant before);

  /** The highest run whose entry was pruned, or 0. */
  long pruned();

  /** Raises {@link #pruned} to this run. */
  void markPruned(long run);

  /** An entry that is being written. */
  interface Draft extends AutoCloseable {
    /** Adds a block, and gives its position. */
    long append(byte[] block, int length);

    /** Drops the blocks from this position on. */
    void truncate(long position);

    /** Adds the index, and returns once all of it would survive a power cut. */
    void seal(byte[] index, Instant written);

    @Override
    void close();
  }
}
