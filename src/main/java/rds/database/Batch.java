package rds.database;

import java.util.List;
import rds.database.schema.TableColumn;
import rds.value.Row;

/**
 * Rows to insert, which lie end to end in {@code values}. Absent values are inserted as NULL.
 *
 * @param columns where each row's first values go
 * @param width values per row, which may be more than there are columns
 * @param from the first row
 * @param to the row after the last
 */
public record Batch(
    String table, List<TableColumn> columns, Row values, int width, int from, int to) {
  /** The size of its rows. */
  public int bytes() {
    return from == to ? 0 : values.to(to * width - 1) - values.from(from * width);
  }

  public Batch slice(int first, int end) {
    return new Batch(table, columns, values, width, first, end);
  }
}
