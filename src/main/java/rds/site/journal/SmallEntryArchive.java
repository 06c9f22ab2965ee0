package rds.site.journal;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.journal.Archive;
import rds.journal.JournalEntry;
import rds.journal.PackedEntry;
import rds.site.store.Store;

/**
 * Keeps each small entry as one row of the store, and passes larger ones on to another archive. A
 * live task makes millions of small entries, which must not cost a file each.
 */
final class SmallEntryArchive implements Archive {
  private static final int MOST_BYTES = 1 << 18;

  private final Store store;
  private final Archive large;

  SmallEntryArchive(Store store, Archive large) {
    this.store = store;
    this.large = large;
  }

  @Override
  public Instant now() {
    return large.now();
  }

  @Override
  public Draft draft(long run) {
    return new BufferedDraft(run);
  }

  @Override
  public List<Long> drafts() {
    return merged(runs("NOT kept"), large.drafts());
  }

  @Override
  public void keep(long run) {
    if (store.update("UPDATE journal_entries SET kept = TRUE WHERE id = ?", run) == 0) {
      large.keep(run);
    }
  }

  @Override
  public void discard(long run) {
    delete("id = ? AND NOT kept", run);
    large.discard(run);
  }

  @Override
  public List<Long> entries(long first) {
    return merged(runs("kept AND id >= ?", first), large.entries(first));
  }

  @Override
  public Optional<byte[]> index(long run) {
    return find(run, "kept").map(PackedEntry::index).or(() -> large.index(run));
  }

  @Override
  public Optional<byte[]> draftIndex(long run) {
    return find(run, "NOT kept").map(PackedEntry::index).or(() -> large.draftIndex(run));
  }

  @Override
  public ByteBuffer block(long run, long position, int length) {
    return find(run, "TRUE")
        .map(entry -> entry.block(position, length))
        .orElseGet(() -> large.block(run, position, length));
  }

  /** A run waits for this, so it looks only at the oldest few, and takes more while all are old. */
  @Override
  public void prune(Instant before) {
    String old =
        "id IN (SELECT id FROM journal_entries ORDER BY id LIMIT 100) AND kept AND written < ?";
    for (int batch = 0; batch < 100; batch++) {
      long last = store.number("SELECT max(id) FROM journal_entries WHERE " + old, before);
      if (last == 0) {
        break;
      }
      store.atomically(
          () -> {
            markPruned(last);
            delete(old + " AND id <= ?", before, last);
          });
    }
    large.prune(before);
  }

  @Override
  public long pruned() {
    return Math.max(store.number("SELECT pruned FROM journal_retention"), large.pruned());
  }

  @Override
  public void markPruned(long run) {
    store.update("UPDATE journal_retention SET pruned = ? WHERE pruned < ?", run, run);
  }

  /** Deletes unused layouts too, in one transaction so that no new entry refers to one. */
  private void delete(String where, Object... values) {
    String entries = "DELETE FROM journal_entries WHERE " + where + " RETURNING layout";
    String unused =
        "DELETE FROM journal_layouts WHERE id = ? AND NOT EXISTS (SELECT 1 FROM journal_entries WHERE layout = ?)";
    store.atomically(
        () ->
            Set.copyOf(store.numbers(entries, values))
                .forEach(layout -> store.update(unused, layout, layout)));
  }

  private Optional<PackedEntry> find(long run, String state) {
    return store.first(
        "SELECT l.contents, e.contents FROM journal_entries e"
            + " JOIN journal_layouts l ON l.id = layout WHERE e.id = ? AND "
            + state,
        (row, n) -> new PackedEntry(run, row.getBytes(1), row.getBytes(2)),
        run);
  }

  private List<Long> runs(String where, Object... values) {
    return store.numbers("SELECT id FROM journal_entries WHERE " + where, values);
  }

  private static List<Long> merged(List<Long> some, List<Long> others) {
    return Stream.concat(some.stream(), others.stream()).sorted().distinct().toList();
  }

  /** Holds blocks in memory until they are too many. A position is an offset in bytes. */
  private final class BufferedDraft implements Draft {
    private final long run;
    private final TreeMap<Long, byte[]> held = new TreeMap<>();
    private final Map<Long, Long> overflowPositions = new HashMap<>();
    private @Nullable Draft overflow;
    private long end;

    BufferedDraft(long run) {
      this.run = run;
    }

    @Override
    public long append(byte[] block, int length) {
      long position = end;
      end += length;
      if (overflow == null && end > MOST_BYTES) {
        Draft opened = large.draft(run);
        overflow = opened;
        held.forEach((at, bytes) -> overflowPositions.put(at, opened.append(bytes, bytes.length)));
        held.clear();
      }
      if (overflow == null) {
        held.put(position, Arrays.copyOf(block, length));
      } else {
        overflowPositions.put(position, overflow.append(block, length));
      }
      return position;
    }

    @Override
    public void truncate(long position) {
      end = position;
      held.tailMap(position).clear();
      if (overflow != null) {
        overflow.truncate(inOverflow(position));
      }
    }

    @Override
    public void seal(byte[] index, Instant written) {
      if (overflow != null) {
        // A run that begins again may have been small the first time.
        delete("id = ?", run);
        overflow.seal(JournalEntry.moved(run, index, this::inOverflow), written);
        return;
      }
      PackedEntry entry = PackedEntry.of(run, index, held.values());
      store.atomically(
          () -> {
            delete("id = ?", run);
            store.update(
                "INSERT INTO journal_layouts VALUES (?, ?) ON CONFLICT DO NOTHING",
                entry.layoutId(),
                entry.layout());
            store.update(
                "INSERT INTO journal_entries VALUES (?, FALSE, ?, ?, ?)",
                run,
                written,
                entry.layoutId(),
                entry.contents());
          });
    }

    private long inOverflow(long position) {
      return requireNonNull(overflowPositions.get(position));
    }

    @Override
    public void close() {
      if (overflow != null) {
        overflow.close();
      }
    }
  }
}
