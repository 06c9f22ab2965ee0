package rds.respond;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.util.StreamUtils;
import rds.Failure;
import rds.Limit;
import rds.protocol.Compression;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.RowSink;
import rds.protocol.RowWriter;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;
import rds.respond.BatchStore.Batch;
import rds.respond.BatchStore.Owner;
import rds.spill.SpoolFile;
import rds.value.Column;
import rds.value.Row;

/**
 * The marked rows that no caller has acknowledged yet, and who is to get them again. A batch is
 * stored as a compressed {@code Response}.
 */
final class PendingRows {
  /** After this long a copy may have moved, and another of the same caller's gets its rows. */
  private static final Duration RESERVED = Duration.ofHours(1);

  /** How long rows wait that a requester left out of its request, and may never want. */
  private static final Duration UNASKED = Duration.ofDays(7);

  /** In place of a receipt, for such rows. */
  static final String UNSENT = "";

  private final BatchStore store;
  private final Path scratch;

  /** The receipts of the responses that are being written. */
  private final Set<String> sending = ConcurrentHashMap.newKeySet();

  PendingRows(BatchStore store, Path scratch) {
    this.store = store;
    this.scratch = scratch;
  }

  /** A receipt for a response, which {@link #ended} must follow. */
  String begin() {
    String receipt = UUID.randomUUID().toString();
    sending.add(receipt);
    return receipt;
  }

  void ended(String receipt) {
    sending.remove(receipt);
  }

  /** Drops what has expired, and says whether no more rows may be marked for this caller. */
  boolean isFull(Call call) {
    long bytes = 0;
    for (Batch batch : store.list(owner(call))) {
      if (batch.receipt().equals(UNSENT) && batch.sent().isBefore(Instant.now().minus(UNASKED))) {
        store.remove(batch);
      } else {
        bytes += batch.bytes();
      }
    }
    return bytes > Limit.PENDING_BYTES.value();
  }

  /** The batches of a dataset that go to this copy, the oldest first. */
  List<Batch> due(Call call, String copy, String alias) {
    String query = query(call, alias);
    Instant lapsed = Instant.now().minus(RESERVED);
    return store.list(owner(call)).stream()
        .filter(batch -> batch.query().equals(query))
        .filter(
            batch ->
                copy.isEmpty()
                    ? batch.copy().isEmpty() && !sending.contains(batch.receipt())
                    : batch.copy().equals(copy) || batch.sent().isBefore(lapsed))
        .toList();
  }

  /** Gives a batch's rows in the dataset's columns of today. Those that it lacks are absent. */
  void read(Batch batch, Dataset dataset, Consumer<Row> consumer) {
    Reshaping sink = new Reshaping(dataset, consumer);
    try (InputStream in = new ZstdInputStreamNoFinalizer(store.read(batch))) {
      XmlCursor.read(
          in, null, "a kept batch", xml -> ResponseDocument.read(xml, List.of(sink), sink::begin));
    } catch (IOException e) {
      throw Failure.passing("Cannot read a kept batch: " + e.getMessage(), e);
    }
  }

  /** Stores these rows, if there are any. */
  void keep(Call call, String copy, String receipt, Dataset dataset, Consumer<Consumer<Row>> rows) {
    try (FileChannel file = SpoolFile.open(scratch)) {
      long count;
      try (OutputStream packed =
          Compression.ZSTD.wrap(StreamUtils.nonClosing(Channels.newOutputStream(file)))) {
        XmlOutput out = new XmlOutput(packed).root(ResponseDocument.ROOT, call.name());
        RowWriter writer = new RowWriter(out, dataset);
        rows.accept(writer);
        count = writer.rows();
        ResponseDocument.end(out.end(), count, null);
      }
      if (count > 0) {
        String id = UUID.randomUUID().toString();
        Batch batch =
            new Batch(id, receipt, query(call, dataset.alias()), copy, Instant.now(), file.size());
        store.add(owner(call), batch, Channels.newInputStream(file.position(0)));
      }
    } catch (IOException e) {
      throw SpoolFile.unwritable(scratch, e);
    }
  }

  void remove(Batch batch) {
    store.remove(batch);
  }

  void acknowledge(Call call, String receipt) {
    store.list(owner(call)).stream()
        .filter(batch -> batch.receipt().equals(receipt) && !receipt.equals(UNSENT))
        .forEach(store::remove);
  }

  private static Owner owner(Call call) {
    return new Owner(call.name(), requireNonNullElse(call.account(), ""));
  }

  /** This is stored, so it must never change. */
  private static String query(Call call, String alias) {
    StringBuilder text = new StringBuilder(alias);
    new TreeMap<>(call.query())
        .forEach(
            (name, value) ->
                call.task().parameters().stream()
                    .filter(parameter -> parameter.name().equalsIgnoreCase(name))
                    .forEach(any -> text.append("\n" + name + "=" + value.length() + ":" + value)));
    return UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8)).toString();
  }

  /** The task may have been edited since a batch was kept. */
  private static final class Reshaping implements RowSink {
    private final Dataset dataset;
    private final Consumer<Row> consumer;
    private final Row reshaped = new Row();
    private List<String> kept = List.of();
    private int[] positions = {};

    Reshaping(Dataset dataset, Consumer<Row> consumer) {
      this.dataset = dataset;
      this.consumer = consumer;
    }

    void begin(Dataset head) {
      kept = head.columnNames();
      positions = dataset.columns().stream().map(Column::name).mapToInt(kept::indexOf).toArray();
    }

    @Override
    public String rowAlias() {
      return dataset.alias();
    }

    @Override
    public List<String> aliases() {
      return kept;
    }

    @Override
    public void accept(Row row) {
      reshaped.clear();
      for (int position : positions) {
        if (position < 0) {
          reshaped.addAbsent();
        } else {
          reshaped.add(row, position);
        }
      }
      consumer.accept(reshaped);
    }
  }
}
