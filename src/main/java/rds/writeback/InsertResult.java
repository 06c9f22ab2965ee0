package rds.writeback;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.RowWriter;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;
import rds.value.Column;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/** What a source says of a row that was sent to it: its new key, or else why it has none. */
public record InsertResult(UUID receipt, @Nullable String key, @Nullable String refusal) {
  private static final Dataset ROWS =
      new Dataset(
          "verdict",
          Stream.of("receipt", "key", "refusal")
              .map(name -> new Column(name, ValueType.of(FieldType.TEXT)))
              .toList());

  static InsertResult voided(UUID receipt) {
    return new InsertResult(receipt, null, "it came too late, and has been withdrawn");
  }

  /** Writes a whole document. */
  public static void write(List<InsertResult> verdicts, String task, XmlOutput out) {
    RowWriter rows = new RowWriter(out.root(ResponseDocument.ROOT, task), ROWS);
    verdicts.forEach(
        each -> rows.accept(Row.of(each.receipt().toString(), each.key(), each.refusal())));
    ResponseDocument.end(out.end(), rows.rows(), null);
  }

  public static Map<UUID, InsertResult> readAll(XmlCursor in) throws XMLStreamException {
    Map<UUID, InsertResult> verdicts = new HashMap<>();
    WriteBackBatch.read(
        in,
        ROWS,
        (receipt, row) ->
            verdicts.put(receipt, new InsertResult(receipt, row.text(1), row.text(2))));
    return verdicts;
  }
}
