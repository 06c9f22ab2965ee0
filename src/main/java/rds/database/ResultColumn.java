package rds.database;

import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.value.ValueType;

/**
 * A column to read from a query: its position, counted from 0, and the type to read it as.
 *
 * @param name what it was called when the query was described, if a migration may have moved it
 */
public record ResultColumn(int index, ValueType type, @Nullable String name) {
  public ResultColumn(int index, ValueType type) {
    this(index, type, null);
  }

  /** Its JDBC position among the columns of the statement that ran. */
  int in(List<String> labels) throws SQLException {
    String there = index < labels.size() ? labels.get(index) : "";
    // In a subquery, an engine may spell a column as the query does, and not as its table does.
    if (name == null
        || there.equals(name)
        || (there.equalsIgnoreCase(name) && !labels.contains(name))) {
      return index + 1;
    }
    if (Collections.frequency(labels, name) != 1) {
      throw new SQLTransientException("the column \"%s\" has just been changed".formatted(name));
    }
    return labels.indexOf(name) + 1;
  }

  /** The query's first columns, in order. */
  public static List<ResultColumn> first(List<ValueType> types) {
    return IntStream.range(0, types.size())
        .mapToObj(i -> new ResultColumn(i, types.get(i)))
        .toList();
  }
}
