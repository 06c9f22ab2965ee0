package rds.merge.plan;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.task.Value;
import rds.value.Converter;
import rds.value.ValueType;

/**
 * A column that a step fills, and where its values come from.
 *
 * @param alias the stream's field, or null if there is none
 * @param fallback gives the stored form of what an absent field stands for
 */
public record MappedColumn(
    TableColumn column,
    @Nullable String alias,
    Converter converter,
    @Nullable Supplier<Value> fallback,
    Role role,
    @Nullable ResolvedLookup lookup) {

  public MappedColumn(
      TableColumn column,
      @Nullable String alias,
      Converter converter,
      @Nullable Supplier<Value> fallback,
      Role role) {
    this(column, alias, converter, fallback, role, null);
  }

  /** A column whose values come from the database itself. */
  public static MappedColumn asStored(TableColumn column) {
    return new MappedColumn(
        column, null, new Converter(column.type(), null, column.type()), null, Role.SYNCED);
  }

  /** The type that the converter and the fallback give: with a lookup, that of the source's ids. */
  public ValueType incoming() {
    return lookup == null ? column.type() : lookup.match().type();
  }

  /** When the column is written. */
  public enum Role {
    /** It is kept equal to the source. */
    SYNCED,
    /** It is set whenever the row is written, and never compared. */
    STAMP,
    /** It is set in a new row only. */
    INITIAL
  }

  static boolean anyFills(String column, List<MappedColumn> mapped) {
    return mapped.stream().anyMatch(field -> field.column().name().equals(column));
  }

  public boolean looksUpIn(Table table) {
    return lookup != null && lookup.table().sql().equals(table.sql());
  }
}
