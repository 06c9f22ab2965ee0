package rds.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import rds.database.Batch;
import rds.database.OwnTable;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.value.Row;

/** A table in which RDS keeps one row for each receipt. */
record ReceiptTable(Session session, OwnTable own) {
  private static final int LISTED = 1000;

  void create() {
    own.prepare(session);
  }

  boolean exists() {
    return own.exists(session);
  }

  /** Adds rows that lie end to end, each with a value for these columns. */
  void add(Row rows, String... names) {
    Table table = session.table(own.name()).orElseThrow();
    List<TableColumn> columns =
        Stream.of(names).map(name -> table.column(name).orElseThrow()).toList();
    Batch all = new Batch(table.sql(), columns, rows, names.length, 0, rows.size() / names.length);
    for (int from = 0; from < all.to(); from += 10 * LISTED) {
      session.load(all.slice(from, Math.min(from + 10 * LISTED, all.to())));
    }
  }

  /** Hands over {@code TABLE WHERE receipt IN (...)} for these receipts, a thousand at a time. */
  void among(List<String> receipts, Consumer<String> rows) {
    for (int from = 0; from < receipts.size(); from += LISTED) {
      rows.accept(
          receipts.subList(from, Math.min(from + LISTED, receipts.size())).stream()
              .collect(joining("', '", own.name() + " WHERE receipt IN ('", "')")));
    }
  }

  /** A name of any length and alphabet, as a value that any database compares exactly. */
  static UUID digest(Object... parts) {
    return UUID.nameUUIDFromBytes(
        Stream.of(parts).map(String::valueOf).collect(joining("\n")).getBytes(UTF_8));
  }
}
