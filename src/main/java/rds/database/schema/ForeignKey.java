package rds.database.schema;

import java.util.List;

/** A foreign key, from the child's columns to the parent's, in their order. */
public record ForeignKey(
    String name, Side child, Side parent, Action onDelete, Action onUpdate, Timing timing) {
  /**
   * One end of a foreign key.
   *
   * @param table the name by which a session finds it
   * @param sql its name for a statement
   */
  public record Side(String table, String sql, List<String> columns) {
    public boolean isIn(Table other) {
      return sql.equals(other.sql());
    }
  }

  /** What becomes of the children when their parent is deleted, or its columns change. */
  public enum Action {
    REFUSE,
    CASCADE,
    SET_NULL,
    SET_DEFAULT;

    public static Action named(String rule) {
      return rule.matches("CASCADE|SET .*") ? valueOf(rule.replace(' ', '_')) : REFUSE;
    }
  }

  /** When the database checks it. */
  public enum Timing {
    IMMEDIATE,
    /** With each statement, unless the transaction asks for later. */
    DEFERRABLE,
    /** At the commit. */
    DEFERRED
  }

  /** Whether a change to a parent can change its children. */
  public boolean cascades() {
    return onDelete != Action.REFUSE || onUpdate != Action.REFUSE;
  }
}
