package rds.schema;

import java.util.List;
import rds.database.schema.ForeignKey.Timing;

/**
 * A foreign key as it was declared.
 *
 * @param name empty if it has none
 * @param validated false if rows that are older than it need not keep to it
 */
public record ForeignKeyDefinition(
    String name,
    List<String> columns,
    ObjectName parent,
    List<String> parentColumns,
    Rule onDelete,
    Rule onUpdate,
    Timing timing,
    boolean matchFull,
    boolean validated) {

  public enum Rule {
    NO_ACTION,
    RESTRICT,
    CASCADE,
    SET_NULL,
    SET_DEFAULT;

    public static Rule named(String sql) {
      return valueOf(sql.replace(' ', '_'));
    }

    public String sql() {
      return name().replace('_', ' ');
    }
  }
}
