package rds.engine.mysql;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import rds.database.RowPairing;
import rds.database.schema.TableColumn;
import rds.value.ValueType;

/** Rows have no id of their own here, and a server may insist on a primary key. */
final class MySqlRowPairing implements RowPairing {
  private static final String KEY = NUMBER + " BIGINT AUTO_INCREMENT PRIMARY KEY";

  @Override
  public String rowId() {
    return NUMBER;
  }

  /** A digest, since MySQL sorts by the start of a long text. A FLOAT's own text is rounded. */
  @Override
  public String exact(List<TableColumn> columns) {
    return columns.stream()
        .map(
            column -> column.sql() + (column.type().kind() == ValueType.Kind.FLOAT ? " + 0e0" : ""))
        .map("IFNULL(SHA2(CAST(%s AS BINARY), 256), '-')"::formatted)
        .collect(joining(", ", "SHA2(CONCAT(", "), 256)"));
  }

  @Override
  public Optional<String> createTable(String table, String query) {
    return Optional.of(
        "CREATE TABLE %s (%s INVISIBLE) SELECT * FROM (%s\n) rds_q LIMIT 0"
            .formatted(table, KEY, query));
  }

  @Override
  public String createTemporary(String table) {
    return "CREATE TEMPORARY TABLE %s (%s)".formatted(table, KEY);
  }

  @Override
  public String dropTemporary(String table) {
    return "DROP TEMPORARY TABLE " + table;
  }

  @Override
  public String delete(String table, String ids) {
    return "DELETE %s FROM (%s) rds_gone JOIN %1$s ON %1$s.%s = rds_gone.rds_id"
        .formatted(table, ids, NUMBER);
  }
}
