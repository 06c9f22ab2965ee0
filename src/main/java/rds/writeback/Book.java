package rds.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import rds.database.Batch;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.Table;
import rds.value.Row;

/** A table in which RDS keeps one row for each receipt. */
record Book(Session session, String name, String columns) {
  private static final int LISTED = 1000;

  void create() {
    try {
      if (!exists()) {
        session.define("CREATE TABLE " + definition());
      }
    } catch (DataAccessException e) {
      throw SqlErrors.failure(
          "Writing back needs the table %s. Create it; RDS could not".formatted(definition()), e);
    }
  }

  boolean exists() {
    return session.tables().stream().anyMatch(name::equalsIgnoreCase);
  }

  /** Adds rows that lie end to end. */
  void add(Row rows) {
    Table table = session.table(name).orElseThrow();
    int width = table.columns().size();
    Batch all = new Batch(table.sql(), table.columns(), rows, width, 0, rows.size() / width);
    for (int from = 0; from < all.to(); from += 10 * LISTED) {
      session.load(all.slice(from, Math.min(from + 10 * LISTED, all.to())));
    }
  }

  /** Hands over what follows FROM to give these receipts' rows, some at a time. */
  void among(List<UUID> receipts, Consumer<String> rows) {
    for (int from = 0; from < receipts.size(); from += LISTED) {
      rows.accept(
          receipts.subList(from, Math.min(from + LISTED, receipts.size())).stream()
              .map(UUID::toString)
              .collect(joining("', '", name + " WHERE receipt IN ('", "')")));
    }
  }

  /** A name of any length and alphabet, as a value that any database compares exactly. */
  static UUID digest(Object... parts) {
    return UUID.nameUUIDFromBytes(
        Stream.of(parts).map(String::valueOf).collect(joining("\n")).getBytes(UTF_8));
  }

  private String definition() {
    return "%s (receipt CHAR(36) NOT NULL PRIMARY KEY, %s)".formatted(name, columns);
  }
}
