package rds.writeback;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import rds.Failure;
import rds.protocol.Compression;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.RowSink;
import rds.protocol.RowWriter;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;
import rds.value.Column;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/** One request's worth of rows for a source, each after its receipt, as a compressed stream. */
public final class WriteBackBatch implements AutoCloseable {
  /** The header that says what a caller wants to write. */
  public static final String HEADER = "RDS-Write";

  /** The header that names the columns by which the caller tells that two rows are one. */
  static final String MATCH = "RDS-Match";

  /** Both sides hold a batch's receipts in memory. */
  static final int MOST_ROWS = 100_000;

  private static final int FULL_BYTES = 1 << 24;
  private static final Column RECEIPT = new Column("rds_receipt", ValueType.of(FieldType.TEXT));

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final OutputStream zipped;
  private final XmlOutput out;
  private final RowWriter writer;
  private final List<Outbox.Entry> entries = new ArrayList<>();
  private final Row row = new Row();

  WriteBackBatch(String alias, List<Column> columns) {
    try {
      zipped = Compression.ZSTD.wrap(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out = new XmlOutput(zipped).root(ResponseDocument.ROOT, "");
    writer =
        new RowWriter(
            out, new Dataset(alias, Stream.concat(Stream.of(RECEIPT), columns.stream()).toList()));
  }

  void add(Outbox.Entry entry, Row values) {
    row.clear();
    row.add(entry.receipt().toString());
    IntStream.range(0, values.size()).forEach(i -> row.add(values, i));
    writer.accept(row);
    entries.add(entry);
  }

  boolean isFull() {
    return entries.size() >= MOST_ROWS || bytes.size() >= FULL_BYTES;
  }

  List<Outbox.Entry> entries() {
    return entries;
  }

  /** Ends the document, and gives it. */
  byte[] toBytes() {
    ResponseDocument.end(out.end(), writer.rows(), null);
    close();
    return bytes.toByteArray();
  }

  @Override
  public void close() {
    try {
      zipped.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a dataset whose first column is a receipt, and gives it back. */
  static Dataset read(XmlCursor in, Dataset dataset, BiConsumer<UUID, Row> consumer)
      throws XMLStreamException {
    ResponseDocument.read(in, List.of(new Reader(dataset, consumer)));
    return dataset;
  }

  private record Reader(Dataset dataset, BiConsumer<UUID, Row> consumer) implements RowSink {
    private static final Pattern FORM =
        Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    @Override
    public String rowAlias() {
      return dataset.alias();
    }

    @Override
    public List<String> aliases() {
      return dataset.columnNames();
    }

    @Override
    public void accept(Row row) {
      String receipt = row.size() == 0 ? null : row.text(0);
      if (receipt == null || !FORM.matcher(receipt).matches()) {
        throw Failure.failed("Each row must start with a UUID, as its receipt.");
      }
      consumer.accept(UUID.fromString(receipt), row);
    }

    @Override
    public void refuse(Row row, int field, String reason) {
      throw Failure.failed("A value of \"%s\" %s.".formatted(aliases().get(field), reason));
    }
  }
}
