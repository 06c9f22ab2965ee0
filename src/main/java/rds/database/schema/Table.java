package rds.database.schema;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import rds.Names;

/**
 * A table as the database describes it.
 *
 * @param label its name in messages and reports: after its schema, unless it is found without
 * @param sql its name, quoted and qualified for use in a statement
 * @param indexes the columns of each index that covers all rows, the primary key included
 * @param descendants the {@code sql} of each table that inherits from it, whose rows it shows too
 */
public record Table(
    String name,
    String label,
    String sql,
    List<TableColumn> columns,
    List<String> primaryKey,
    List<Index> indexes,
    List<String> descendants) {

  /** An index's columns, in order. */
  public record Index(List<String> columns, boolean unique) {}

  /** Its name as a task would write it: unquoted, and after its schema if it was found so. */
  public String written() {
    String quote = sql.substring(0, 1);
    int dot = sql.length() - name.replace(quote, quote + quote).length() - 3;
    return dot < 0 ? name : sql.substring(1, dot - 1).replace(quote + quote, quote) + "." + name;
  }

  public Optional<TableColumn> column(String wanted) {
    return Names.find(wanted, columns, TableColumn::name);
  }

  /**
   * Whether no two rows can agree on all of these columns. No index covers its descendants' rows.
   */
  public boolean isUnique(Collection<String> key) {
    return descendants.isEmpty() && hasUniqueIndex(key);
  }

  private boolean hasUniqueIndex(Collection<String> key) {
    return indexes.stream().anyMatch(index -> index.unique() && key.containsAll(index.columns()));
  }

  /** Whether an index leads straight to the rows with given values in these columns. */
  public boolean isIndexed(Collection<String> key) {
    return hasUniqueIndex(key)
        || indexes.stream()
            .anyMatch(
                index -> index.columns().containsAll(key) && key.contains(index.columns().get(0)));
  }
}
