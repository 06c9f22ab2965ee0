package rds.site.tasks;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Enumeration;
import java.util.List;
import java.util.Optional;
import rds.Failure;
import rds.respond.BatchStore;
import rds.site.store.NameRules;
import rds.site.store.Store;

/** Queues' unacknowledged rows in the store, where every node of a cluster finds them. */
public final class StoredBatches implements BatchStore {
  private static final int BLOCK = 1 << 16;
  private static final String TASK = "(SELECT id FROM documents WHERE kind = ? AND folded = ?)";

  private final Store store;

  public StoredBatches(Store store) {
    this.store = store;
  }

  @Override
  public List<Batch> list(Owner owner) {
    return store.list(
        "SELECT * FROM batches WHERE task = " + TASK + " AND account = ? ORDER BY sent",
        (row, n) ->
            new Batch(
                row.getString("id"),
                row.getString("receipt"),
                row.getString("query"),
                row.getString("copy"),
                Store.instant(row, "sent"),
                row.getLong("bytes")),
        Document.Kind.RESPONSE,
        NameRules.folded(owner.task()),
        owner.account());
  }

  @Override
  public void add(Owner owner, Batch batch, InputStream contents) {
    store.atomically(
        () -> {
          store.update(
              "INSERT INTO batches VALUES (?, " + TASK + ", ?, ?, ?, ?, ?, ?)",
              batch.id(),
              Document.Kind.RESPONSE,
              NameRules.folded(owner.task()),
              owner.account(),
              batch.receipt(),
              batch.query(),
              batch.copy(),
              batch.sent(),
              batch.bytes());
          for (long start = 0; start < batch.bytes(); start += BLOCK) {
            store.update(
                "INSERT INTO batch_blocks VALUES (?, ?, ?)", batch.id(), start, next(contents));
          }
        });
  }

  @Override
  @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
  public InputStream read(Batch batch) {
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          private long start;

          @Override
          public boolean hasMoreElements() {
            return start < batch.bytes();
          }

          @Override
          public InputStream nextElement() {
            Optional<byte[]> block =
                store.first(
                    "SELECT contents FROM batch_blocks WHERE batch = ? AND start = ?",
                    (row, n) -> row.getBytes(1),
                    batch.id(),
                    start);
            start += BLOCK;
            return new ByteArrayInputStream(
                block.orElseThrow(
                    () -> Failure.passing("Another fetch has just taken the kept rows.", null)));
          }
        });
  }

  @Override
  public void remove(Batch batch) {
    store.update("DELETE FROM batches WHERE id = ?", batch.id());
  }

  private static byte[] next(InputStream contents) {
    try {
      return contents.readNBytes(BLOCK);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
