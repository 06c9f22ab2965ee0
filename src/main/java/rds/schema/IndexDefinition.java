package rds.schema;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.database.schema.ForeignKey.Timing;
import rds.schema.expression.Expression;

/**
 * A primary key, a unique constraint or an index.
 *
 * @param name empty if it has none of its own
 * @param included columns that it stores, but does not order by
 * @param where the condition of a partial index
 * @param method how it is built, if not as the usual tree
 */
public record IndexDefinition(
    String name,
    Kind kind,
    List<Part> parts,
    List<String> included,
    @Nullable Expression where,
    @Nullable String method,
    Timing timing,
    boolean nullsEqual) {

  public enum Kind {
    PRIMARY_KEY,
    UNIQUE_CONSTRAINT,
    UNIQUE_INDEX,
    INDEX
  }

  /**
   * A column or an expression.
   *
   * @param nullsMoved whether NULL comes at the other end than usual
   * @param prefix how much of each value counts; 0 is all
   */
  public record Part(
      Expression value,
      boolean descending,
      boolean nullsMoved,
      int prefix,
      @Nullable String collation,
      @Nullable String operatorClass) {
    public static Part of(String column) {
      return new Part(new Expression.ColumnName(column), false, false, 0, null, null);
    }
  }

  public static IndexDefinition of(String name, Kind kind, List<Part> parts) {
    return new IndexDefinition(name, kind, parts, List.of(), null, null, Timing.IMMEDIATE, false);
  }

  public boolean isUnique() {
    return kind != Kind.INDEX;
  }

  public boolean isConstraint() {
    return kind == Kind.PRIMARY_KEY || kind == Kind.UNIQUE_CONSTRAINT;
  }

  /** Whether it covers all rows, by columns alone. */
  public boolean isPlain() {
    return where == null && columns().size() == parts.size();
  }

  /** Those of its parts that are columns. */
  public List<String> columns() {
    return parts.stream()
        .filter(part -> part.value() instanceof Expression.ColumnName)
        .flatMap(part -> part.value().columns())
        .toList();
  }

  /** Its condition, and those of its parts that are not columns. */
  public Stream<Expression> expressions() {
    return Stream.concat(
        Stream.ofNullable(where),
        parts.stream().map(Part::value).filter(value -> !(value instanceof Expression.ColumnName)));
  }
}
