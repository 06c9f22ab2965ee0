package rds.schema.read;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import rds.schema.ColumnDefinition;
import rds.schema.ForeignKeyDefinition;
import rds.schema.IndexDefinition;
import rds.schema.ObjectName;
import rds.schema.TableDefinition;
import rds.schema.TableDefinition.Partitioning;
import rds.schema.expression.Expression;
import rds.value.ValueType;

/** Collects what several queries say of one table. */
public final class TableDraft {
  private record Bounded(TableDraft table, List<Expression> from, List<Expression> values) {}

  public final ObjectName name;
  public final List<IndexDefinition> indexes = new ArrayList<>();
  public final List<ForeignKeyDefinition> foreignKeys = new ArrayList<>();
  public final List<TableDefinition.Check> checks = new ArrayList<>();
  public final List<String> options = new ArrayList<>();
  private final Map<String, Supplier<ColumnDefinition>> columns = new LinkedHashMap<>();
  private final List<Bounded> partitions = new ArrayList<>();
  private @Nullable String method;
  private List<Expression> partitionKey = List.of();
  private boolean partition;

  public TableDraft(ObjectName name) {
    this.name = name;
  }

  /** {@code automatic} is asked once all columns are there, since it may use any of them. */
  public void addColumn(
      String column,
      String declared,
      @Nullable String collation,
      boolean nullable,
      Supplier<ColumnDefinition.@Nullable Automatic> automatic) {
    ValueType unknown = ValueType.of(ValueType.Kind.ANY);
    columns.put(
        column,
        () ->
            new ColumnDefinition(column, unknown, declared, collation, nullable, automatic.get()));
  }

  public Set<String> columns() {
    return columns.keySet();
  }

  public void partitionBy(String how, List<Expression> key) {
    method = how;
    partitionKey = key;
  }

  public void addPartition(TableDraft table, List<Expression> from, List<Expression> values) {
    table.partition = true;
    partitions.add(new Bounded(table, from, values));
  }

  boolean isPartition() {
    return partition;
  }

  /** {@code typing} gives the columns their value types. */
  TableDefinition finish(UnaryOperator<List<ColumnDefinition>> typing) {
    return new TableDefinition(
        name,
        partition ? List.of() : typing.apply(columns.values().stream().map(Supplier::get).toList()),
        indexes,
        foreignKeys,
        checks,
        method == null
            ? null
            : new Partitioning(
                method,
                partitionKey,
                partitions.stream()
                    .map(
                        it ->
                            new Partitioning.Partition(
                                it.table().finish(typing), it.from(), it.values()))
                    .toList()),
        options);
  }
}
