package rds.journal;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Threads;
import rds.database.CommitMarks;
import rds.database.Session;
import rds.database.WriteConflict;
import rds.merge.record.Recorder;
import rds.merge.record.RowImage;
import rds.value.Row;

/**
 * Writes one run's entry as its rows change. The entry is durable before the run commits, and is
 * kept after; a run that changes no row leaves nothing.
 */
public final class Recording implements Recorder, AutoCloseable {
  /** A first load keeps the processors busy already, so speed counts for more than size. */
  private static final int LEVEL = -5;

  // A block of a size between these is copied, and written while the database takes the next.
  private static final int FEWEST_COPIED = 1 << 18;
  private static final int MOST_COPIED = 1 << 22;

  private record Slot(int merge, RowImage image) {
    JournalEntry.Part emptyPart() {
      return new JournalEntry.Part(merge, image, new ArrayList<>());
    }
  }

  private record Written(Slot slot, JournalEntry.Block block) {}

  private final Archive archive;
  private final long run;
  private final Supplier<RunOrigin> origin;
  private final List<Written> written = new ArrayList<>();
  private Archive.@Nullable Draft draft;
  private byte[] packed = new byte[0];
  private byte[] copy = new byte[0];
  private CompletableFuture<?> writing = CompletableFuture.completedFuture(true);
  private int merge;
  private boolean ranSql;
  private boolean sealed;

  Recording(Archive archive, long run, Supplier<RunOrigin> origin) {
    this.archive = archive;
    this.run = run;
    this.origin = origin;
  }

  @Override
  public void begin(Session session) {
    rollBack(0);
    CommitMarks.of(session).prepare();
  }

  @Override
  public void nextMerge() {
    merge++;
  }

  @Override
  public void ranSql() {
    ranSql = true;
  }

  @Override
  public void record(RowImage image, Row values, int width) {
    Threads.join(writing);
    Slot slot = new Slot(merge, image);
    int size = values.packedLength();
    int rows = values.size() / width;
    if (size < FEWEST_COPIED || size > MOST_COPIED) {
      write(slot, values.bytes(), size, rows, width);
      return;
    }
    copy = copy.length < size ? new byte[size + size / 8] : copy;
    System.arraycopy(values.bytes(), 0, copy, 0, size);
    writing =
        CompletableFuture.runAsync(
            () -> write(slot, copy, size, rows, width),
            work -> Threads.named("rds-journal").newThread(work).start());
  }

  private void write(Slot slot, byte[] values, int size, int rows, int width) {
    if (draft == null) {
      draft = archive.draft(run);
    }
    int room = Math.toIntExact(Zstd.compressBound(size));
    packed = packed.length < room ? new byte[room + room / 8] : packed;
    try (ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(LEVEL).setChecksum(true)) {
      int length = zstd.compressByteArray(packed, 0, room, values, 0, size);
      JournalEntry.Block block =
          new JournalEntry.Block(draft.append(packed, length), length, rows, width);
      written.add(new Written(slot, block));
    }
  }

  @Override
  public int mark() {
    Threads.join(writing);
    return written.size();
  }

  @Override
  public void rollBack(int mark) {
    if (mark < mark()) {
      requireNonNull(draft).truncate(written.get(mark).block().position());
      written.subList(mark, written.size()).clear();
    }
  }

  @Override
  public void commit(Session session) {
    if (mark() == 0) {
      session.commit();
      return;
    }
    CommitMarks marks = CommitMarks.of(session);
    String mark = marks.mark();
    JournalEntry entry =
        new JournalEntry(
            run, JournalEntry.VERSION, origin.get(), archive.now(), mark, ranSql, parts());
    requireNonNull(draft).seal(entry.write(), entry.time());
    sealed = true;
    try {
      session.commit();
    } catch (WriteConflict e) {
      // This one is known to have failed, and the run begins again.
      sealed = false;
      throw e;
    }
    try {
      archive.keep(run);
      marks.forget(mark);
    } catch (Failure e) {
      // The run has succeeded. Its draft stays, and is settled like that of a killed one.
    }
  }

  private List<JournalEntry.Part> parts() {
    Map<Slot, JournalEntry.Part> parts = new LinkedHashMap<>();
    written.forEach(
        each -> parts.computeIfAbsent(each.slot(), Slot::emptyPart).blocks().add(each.block()));
    return List.copyOf(parts.values());
  }

  /** A sealed draft stays even if the commit failed, since only the database knows for sure. */
  @Override
  public void close() {
    writing.exceptionally(error -> null).join();
    if (draft == null) {
      return;
    }
    try {
      draft.close();
      if (!sealed) {
        archive.discard(run);
      }
    } catch (Failure e) {
      // The run may have committed, so this must not fail it. The draft is settled later.
    }
  }
}
