package rds.schema.write;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import rds.schema.ObjectName;
import rds.schema.TableDefinition;

/**
 * A table of the source's, and the one that it becomes.
 *
 * @param existing what the target has already
 * @param columns each column's name in the target
 */
record TablePair(
    TableDefinition source,
    ObjectName name,
    @Nullable TableDefinition existing,
    Map<String, String> columns) {

  String column(String sourceName) {
    return columns.getOrDefault(sourceName, sourceName);
  }
}
