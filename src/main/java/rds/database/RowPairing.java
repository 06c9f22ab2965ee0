package rds.database;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import rds.database.schema.TableColumn;

/** The SQL by which rows that have no key are paired with equal ones, and the rest deleted. */
public interface RowPairing {
  /** The column that numbers the rows of a table that has no key. */
  String NUMBER = "rds_row";

  /** An expression that tells one row of a table from every other. */
  String rowId();

  /** An expression that is equal for two rows only if every value is, whatever the collation. */
  String exact(List<TableColumn> columns);

  /** Creates an empty table for the query's rows, if a plain one would have no {@link #rowId}. */
  default Optional<String> createTable(String table, String query) {
    return Optional.empty();
  }

  /** What comes before {@code AS SELECT}. */
  default String createTemporary(String table) {
    return "CREATE TEMPORARY TABLE " + table;
  }

  default String dropTemporary(String table) {
    return "DROP TABLE " + table;
  }

  /** Deletes the rows whose ids the query gives, in its column {@code rds_id}. */
  default String delete(String table, String ids) {
    return "DELETE FROM %s WHERE %s IN (%s)".formatted(table, rowId(), ids);
  }

  static RowPairing of(String rowId, Function<List<TableColumn>, String> exact) {
    return new RowPairing() {
      @Override
      public String rowId() {
        return rowId;
      }

      @Override
      public String exact(List<TableColumn> columns) {
        return exact.apply(columns);
      }
    };
  }
}
