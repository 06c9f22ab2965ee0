package rds.merge.record;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.value.ValueType;

/**
 * What some recorded rows are: their table, their columns, and how a merge changed them.
 *
 * @param table its name as a task would write it
 * @param columns those of the key first
 * @param criteria the step's, where the key alone does not tell rows apart
 * @param cascaded whether a foreign key changed them, along with the merge's other rows
 * @param triggersOff whether undo and replay keep the table's triggers from firing, where they can
 */
public record RowImage(
    Kind kind,
    String table,
    List<Field> columns,
    @Nullable String criteria,
    boolean cascaded,
    boolean triggersOff) {
  /**
   * At which point of which write the rows were read. An update leaves two images, which pair up by
   * key.
   */
  public enum Kind {
    INSERTED,
    BEFORE_UPDATE,
    AFTER_UPDATE,
    DELETED,
    /** In place of {@link #BEFORE_UPDATE}, where a cascade changed the key or there is none. */
    REPLACED,
    REPLACING,
    /** In a table with no key, the rows that equal inserted or deleted ones and were left alone. */
    UNCHANGED
  }

  /** A column, and the type in whose text form its values stand. */
  public record Field(String name, ValueType type, Role role) {}

  /** What a column is to the step. */
  public enum Role {
    KEY,
    /** An update sets it. */
    WRITTEN,
    /** An update does not set it, though a trigger may. */
    KEPT,
    /** It is NULL in every row, and so is not stored. Such columns come last. */
    EMPTY
  }

  /** The same, with these columns after the others. */
  public RowImage with(Stream<Field> more) {
    List<Field> all = Stream.concat(columns.stream(), more).toList();
    return new RowImage(kind, table, all, criteria, cascaded, triggersOff);
  }

  public RowImage as(Kind other) {
    return new RowImage(other, table, columns, criteria, cascaded, triggersOff);
  }

  public int keys() {
    return (int) columns.stream().filter(column -> column.role() == Role.KEY).count();
  }
}
