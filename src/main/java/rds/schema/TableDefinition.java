package rds.schema;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.schema.expression.Expression;

/**
 * A table. One with partitions is still one table, which shows all of their rows.
 *
 * @param indexes the primary key included
 * @param options its engine's own, such as STRICT
 */
public record TableDefinition(
    ObjectName name,
    List<ColumnDefinition> columns,
    List<IndexDefinition> indexes,
    List<ForeignKeyDefinition> foreignKeys,
    List<Check> checks,
    @Nullable Partitioning partitioning,
    List<String> options) {

  /**
   * A check constraint.
   *
   * @param name empty if it has none
   * @param validated false if rows that are older than it need not keep to it
   */
  public record Check(String name, Expression condition, boolean validated) {}

  /**
   * How a table's rows are divided.
   *
   * @param method as the engine names it, such as RANGE
   */
  public record Partitioning(String method, List<Expression> key, List<Partition> partitions) {
    /**
     * One partition. With no bounds at all, it takes the rows that no other does.
     *
     * @param table what it has beyond what its parent has, and so no columns
     * @param from a range's lower bound
     * @param values a range's upper bound, a list's values, or a hash's modulus and remainder
     */
    public record Partition(
        TableDefinition table, List<Expression> from, List<Expression> values) {}
  }

  public List<String> columnNames() {
    return columns.stream().map(ColumnDefinition::name).toList();
  }

  public Optional<ColumnDefinition> column(String exactName) {
    return columns.stream().filter(column -> column.name().equals(exactName)).findFirst();
  }

  public Optional<IndexDefinition> primaryKey() {
    return indexes.stream()
        .filter(index -> index.kind() == IndexDefinition.Kind.PRIMARY_KEY)
        .findFirst();
  }

  /** The primary key, or else the smallest unique index that has no NULL. */
  public Optional<IndexDefinition> keyIndex() {
    return primaryKey()
        .or(
            () ->
                indexes.stream()
                    .filter(index -> index.isUnique() && index.isPlain())
                    .filter(index -> index.columns().stream().allMatch(this::canBeKey))
                    .min(Comparator.comparingInt(index -> index.parts().size())));
  }

  /** The columns of {@link #keyIndex}; empty if there is none. */
  public List<String> key() {
    return keyIndex().map(IndexDefinition::columns).orElse(List.of());
  }

  /** The table, and then its partitions at any depth. */
  public Stream<TableDefinition> withPartitions() {
    return partitioning == null
        ? Stream.of(this)
        : Stream.concat(
            Stream.of(this),
            partitioning.partitions().stream().flatMap(part -> part.table().withPartitions()));
  }

  private boolean canBeKey(String column) {
    return column(column)
        .filter(it -> !it.nullable() && !(it.automatic() instanceof ColumnDefinition.Generated))
        .isPresent();
  }
}
