package rds.writeback;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import rds.database.OwnTable;
import rds.database.Session;
import rds.database.Table;
import rds.value.Row;

/**
 * What became of the rows that one caller sent for one table. A receipt commits with its row. One
 * with no key is void: its row never came, and is refused if it comes late.
 */
final class Receipts {
  private static final OwnTable TABLE =
      OwnTable.of(
          "rds_receipts",
          "Writing back",
          "receipt CHAR(36) NOT NULL PRIMARY KEY, row_key VARCHAR(1000)");

  private final Book book;
  private final String owner;

  /** Creates their table if need be, in the DDL phase. */
  Receipts(Session session, Table table, String account) {
    book = new Book(session, TABLE);
    owner = account + "\n" + table.sql();
    book.create();
  }

  /** The verdicts already given on any of these. */
  Map<UUID, Verdict> find(List<UUID> receipts) {
    Map<UUID, UUID> asSent = new HashMap<>();
    receipts.forEach(receipt -> asSent.put(kept(receipt), receipt));
    Map<UUID, Verdict> found = new HashMap<>();
    book.among(
        List.copyOf(asSent.keySet()),
        rows ->
            book.session()
                .jdbc()
                .query(
                    "SELECT receipt, row_key FROM " + rows,
                    row -> {
                      UUID receipt = requireNonNull(asSent.get(UUID.fromString(row.getString(1))));
                      String key = row.getString(2);
                      found.put(
                          receipt,
                          key == null ? Verdict.voided(receipt) : new Verdict(receipt, key, null));
                    }));
    return found;
  }

  void add(List<Verdict> verdicts) {
    Row rows = new Row();
    for (Verdict verdict : verdicts) {
      rows.add(kept(verdict.receipt()).toString());
      rows.add(verdict.key());
    }
    book.add(rows, "receipt", "row_key");
  }

  /** No caller can ask for, or void, another's receipt. */
  private UUID kept(UUID receipt) {
    return Book.digest(owner, receipt);
  }
}
