package rds.writeback;

import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import rds.database.OwnTable;
import rds.database.Session;
import rds.value.Row;

/**
 * The rows of one table that may have reached their source. An entry commits before its row leaves.
 */
final class Outbox {
  private static final OwnTable TABLE =
      OwnTable.of(
          "rds_outbox",
          "Writing back",
          "receipt CHAR(36) NOT NULL PRIMARY KEY, key_column CHAR(36) NOT NULL,"
              + " sent_to CHAR(36) NOT NULL, local_id VARCHAR(1000) NOT NULL");

  private final ReceiptTable stored;
  private final UUID column;
  private final UUID source;

  /**
   * A row on its way.
   *
   * @param sameSource whether it went to the URL that this outbox is for
   */
  record Entry(UUID receipt, String localId, boolean sameSource) {
    /** For a row that is about to leave. */
    Entry(String localId) {
      this(Receipts.issue(System.currentTimeMillis()), localId, true);
    }
  }

  Outbox(Session session, NewRows rows, String url) {
    stored = new ReceiptTable(session, TABLE);
    column = ReceiptTable.digest(rows.table().sql(), rows.key().name());
    source = ReceiptTable.digest(url);
  }

  void create() {
    stored.create();
  }

  List<Entry> entries() {
    if (!stored.exists()) {
      return List.of();
    }
    return stored
        .session()
        .jdbc()
        .query(
            "SELECT receipt, local_id, sent_to FROM rds_outbox WHERE key_column = '" + column + "'",
            (row, n) ->
                new Entry(
                    UUID.fromString(row.getString(1)),
                    row.getString(2),
                    source.toString().equals(row.getString(3))));
  }

  void add(List<Entry> entries) {
    Row rows = new Row();
    entries.forEach(
        entry ->
            Stream.of(entry.receipt(), column, source, entry.localId())
                .forEach(value -> rows.add(value.toString())));
    stored.add(rows, "receipt", "key_column", "sent_to", "local_id");
  }

  void remove(List<Entry> entries) {
    stored.among(
        entries.stream().map(entry -> entry.receipt().toString()).toList(),
        rows -> stored.session().update("DELETE FROM " + rows));
  }
}
