package rds.database.schema;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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

  /** Joins the rows of a catalog, which have one column each, into whole foreign keys. */
  public static List<ForeignKey> joined(List<ForeignKey> parts) {
    Map<List<String>, ForeignKey> keys = new LinkedHashMap<>();
    for (ForeignKey part : parts) {
      keys.merge(
          List.of(part.child().sql(), part.name()),
          part,
          (first, next) ->
              new ForeignKey(
                  first.name(),
                  joined(first.child(), next.child()),
                  joined(first.parent(), next.parent()),
                  first.onDelete(),
                  first.onUpdate(),
                  first.timing()));
    }
    return List.copyOf(keys.values());
  }

  private static Side joined(Side first, Side next) {
    return new Side(
        first.table(),
        first.sql(),
        Stream.concat(first.columns().stream(), next.columns().stream()).toList());
  }
}
