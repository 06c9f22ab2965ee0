package rds.schema;

import org.jspecify.annotations.Nullable;
import rds.schema.expression.Expression;
import rds.value.ValueType;

/**
 * A column.
 *
 * @param type what it holds, for other engines
 * @param declared its exact type, as its own engine spells it
 */
public record ColumnDefinition(
    String name,
    ValueType type,
    String declared,
    @Nullable String collation,
    boolean nullable,
    @Nullable Automatic automatic) {

  /** A value that the database supplies. */
  public sealed interface Automatic {}

  /** The value when an insert gives none, and on some engines when an update gives none. */
  public record Default(Expression value, @Nullable Expression onUpdate) implements Automatic {}

  public record Generated(Expression value, boolean stored) implements Automatic {}

  /** A number that counts up. It has a sequence only where the engine has such objects. */
  public record Identity(Kind kind, @Nullable Sequence sequence) implements Automatic {
    public enum Kind {
      BY_DEFAULT,
      ALWAYS,
      /** From a sequence that belongs to the column. */
      SERIAL,
      /** From a sequence that others may use too. */
      SHARED
    }
  }

  public record Sequence(
      ObjectName name,
      String declared,
      long start,
      long increment,
      long min,
      long max,
      boolean cycles) {}

  public ColumnDefinition typed(ValueType other) {
    return new ColumnDefinition(name, other, declared, collation, nullable, automatic);
  }

  public ColumnDefinition allowingNull() {
    return new ColumnDefinition(name, type, declared, collation, true, automatic);
  }

  /** The same type, with no collation and no expression. */
  public ColumnDefinition plain() {
    return new ColumnDefinition(
        name,
        type,
        declared,
        null,
        nullable || automatic instanceof Generated,
        automatic instanceof Identity ? automatic : null);
  }
}
