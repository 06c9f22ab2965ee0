package rds.schema;

import java.util.List;
import rds.schema.expression.Expression;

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
  public record Partition(TableDefinition table, List<Expression> from, List<Expression> values) {}
}
