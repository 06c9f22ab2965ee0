package rds.database.schema;

import rds.value.ValueType;

/**
 * A column of a table.
 *
 * @param sql its name, quoted
 * @param declared its type, as the engine names it
 */
public record TableColumn(
    String name, String sql, ValueType type, String declared, boolean nullable, Fill fill) {
  /** What the database puts there when an insert gives nothing. */
  public enum Fill {
    NOTHING,
    DEFAULT,
    IDENTITY,
    COMPUTED
  }

  /** A column of the same type under another name, which needs no quoting. */
  public TableColumn renamed(String plain) {
    return new TableColumn(plain, plain, type, declared, true, Fill.NOTHING);
  }

  public TableColumn typed(ValueType other) {
    return new TableColumn(name, sql, other, declared, nullable, fill);
  }
}
