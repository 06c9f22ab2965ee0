package rds.writeback;

import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.merge.outcome.RowNote;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.RowWriter;
import rds.protocol.XmlOutput;
import rds.value.Column;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/**
 * What a source says of a row that was sent to it: a key if it took the row, or else why it did
 * not. An edit has neither if its row has changed there meanwhile.
 */
record WriteResult(UUID receipt, @Nullable String key, @Nullable String refusal) {
  static final Dataset ROWS =
      new Dataset(
          "verdict",
          Stream.of("receipt", "key", "refusal")
              .map(name -> new Column(name, ValueType.of(FieldType.TEXT)))
              .toList());

  static WriteResult voided(UUID receipt) {
    return new WriteResult(receipt, null, "it came too late, and has been withdrawn");
  }

  /** Writes a whole document. */
  static void write(List<WriteResult> results, String task, XmlOutput out) {
    RowWriter rows = new RowWriter(out.root(ResponseDocument.ROOT, task), ROWS);
    results.forEach(
        each -> rows.accept(Row.of(each.receipt().toString(), each.key(), each.refusal())));
    ResponseDocument.end(out.end(), rows.rows(), null);
  }

  RowNote asBadRow() {
    return new RowNote(RowNote.Kind.BAD, "receipt=" + receipt, String.valueOf(refusal));
  }
}
