package rds.schema;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The name of a table, a type or a sequence. Its schema is null if that is the default one. */
public record ObjectName(@Nullable String schema, String name) {
  /** As a task would write it. */
  public String written() {
    return sql(part -> part);
  }

  public String sql(UnaryOperator<String> quote) {
    return (schema == null ? "" : quote.apply(schema) + ".") + quote.apply(name);
  }

  @Override
  public String toString() {
    return written();
  }
}
