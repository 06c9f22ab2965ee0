package rds.journal;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import rds.database.CommitMarks;
import rds.database.Database;
import rds.database.Session;
import rds.merge.WriteTransaction;
import rds.merge.record.RowImage;
import rds.value.Row;

/** The changes of past runs. */
public final class Journal {
  private final Archive archive;

  public Journal(Archive archive) {
    this.archive = archive;
  }

  /** Copies every entry and sealed draft to an empty archive. */
  public static void copy(Archive from, Archive to) {
    for (long run : from.entries(0)) {
      copy(JournalEntry.read(run, from.index(run).orElseThrow()), from, to);
      to.keep(run);
    }
    for (long run : from.drafts()) {
      from.draftIndex(run).ifPresent(index -> copy(JournalEntry.read(run, index), from, to));
    }
    to.markPruned(from.pruned());
  }

  private static void copy(JournalEntry entry, Archive from, Archive to) {
    try (Archive.Draft draft = to.draft(entry.run())) {
      ToLongFunction<JournalEntry.Block> copy =
          block -> {
            byte[] bytes = from.block(entry.run(), block.position(), block.length()).array();
            return draft.append(bytes, block.length());
          };
      draft.seal(entry.moved(copy).write(), entry.time());
    }
  }

  /** Records a run. The origin is asked for only if the run changes rows. */
  public Recording record(long run, Supplier<RunOrigin> origin) {
    return new Recording(archive, run, origin);
  }

  public Optional<JournalEntry> entry(long run) {
    return archive.index(run).map(index -> JournalEntry.read(run, index));
  }

  /** An entry without the index of its rows, so that millions fit in memory. */
  public record Summary(long run, RunOrigin origin, Instant time) {}

  /** The entries from this run on, in the order of their commits. */
  public List<Summary> since(long run) {
    Map<RunOrigin, RunOrigin> origins = new HashMap<>();
    return archive.entries(run).stream()
        .flatMap(each -> entry(each).stream())
        .map(e -> new Summary(e.run(), origins.computeIfAbsent(e.origin(), same -> same), e.time()))
        .sorted(Comparator.comparing(Summary::time))
        .toList();
  }

  /**
   * Keeps or discards the draft of a run that has ended, as its database says. The draft stays if
   * there is no database to ask yet, or the transaction is still under way there.
   */
  public void settle(long run, Function<RunOrigin, Optional<Database>> databases) {
    Optional<JournalEntry> draft =
        archive.draftIndex(run).map(index -> JournalEntry.read(run, index));
    if (draft.isEmpty()) {
      archive.discard(run);
      return;
    }
    databases.apply(draft.get().origin()).ifPresent(database -> settle(draft.get(), database));
  }

  private void settle(JournalEntry draft, Database database) {
    try (WriteTransaction transaction = WriteTransaction.open(database, draft.mark().hashCode())) {
      transaction.beginWriting();
      Session session = transaction.session();
      CommitMarks marks = CommitMarks.of(session);
      switch (marks.fate(draft.mark())) {
        case COMMITTED -> {
          archive.keep(draft.run());
          marks.forget(draft.mark());
        }
        case ROLLED_BACK -> archive.discard(draft.run());
        case UNDER_WAY -> {}
      }
    }
  }

  /** Hands over the chosen columns of a part's rows. */
  void read(long run, JournalEntry.Part part, int[] columns, Consumer<Row> reader) {
    List<RowImage.Field> fields = part.image().columns();
    Row values = new Row();
    Row row = new Row();
    for (JournalEntry.Block block : part.blocks()) {
      byte[] packed = unzip(run, archive.block(run, block.position(), block.length()).array());
      values.unpack(ByteBuffer.wrap(packed), packed.length);
      if (values.size() != block.rows() * block.width()) {
        throw JournalEntry.damaged(run, "a block does not hold the rows that its index says");
      }
      for (int first = 0; first < values.size(); first += block.width()) {
        row.clear();
        for (int column : columns) {
          if (fields.get(column).role() != RowImage.Role.EMPTY && values.hasValue(first + column)) {
            row.add(values, first + column);
          } else {
            row.addNull();
          }
        }
        reader.accept(row);
      }
    }
  }

  private static byte[] unzip(long run, byte[] frame) {
    try {
      return Zstd.decompress(frame);
    } catch (ZstdException | ArithmeticException e) {
      throw JournalEntry.damaged(run, "a block fails its checksum");
    }
  }
}
