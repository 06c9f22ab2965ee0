package rds.schema.write;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import rds.schema.ObjectName;
import rds.schema.expression.Expression;
import rds.schema.expression.ExpressionWriter;

/**
 * What the source's definitions were when the target last followed them. It tells a change at the
 * source from a difference that the target's owner chose, or that comes of another engine's words.
 * Each part is one number: a hash of which part it is, and in the low bits one of its definition.
 */
final class SourceHistory {
  private static final long DEFINITION = (1 << 20) - 1;

  /**
   * A part of a table, as the source now defines it.
   *
   * @param definition empty if there is no such part
   */
  record Part(ObjectName table, String name, String definition) {
    private long id() {
      return hash(table.sql(it -> '"' + it + '"') + name) & ~DEFINITION;
    }

    private long number() {
      return definition.isEmpty() ? 0 : id() | (hash(definition) & DEFINITION);
    }
  }

  private final Map<Long, Long> parts = new HashMap<>();

  SourceHistory(Set<Long> numbers) {
    numbers.forEach(number -> parts.put(number & ~DEFINITION, number));
  }

  Set<Long> numbers() {
    return Set.copyOf(parts.values());
  }

  /** Whether the part was there, however it was defined. */
  boolean had(Part part) {
    return parts.containsKey(part.id());
  }

  /**
   * Whether the target has yet to follow a change to this part. If not, the part is noted.
   *
   * @param unlike whether the target has the part, and defines it otherwise
   */
  boolean isDue(Part part, boolean unlike) {
    boolean due = unlike && parts.getOrDefault(part.id(), 0L) != part.number();
    if (!due) {
      note(part);
    }
    return due;
  }

  void note(Part part) {
    if (part.definition().isEmpty()) {
      parts.remove(part.id());
    } else {
      parts.put(part.id(), part.number());
    }
  }

  static String text(Expression expression) {
    return ExpressionWriter.STANDARD.write(expression).orElse("?");
  }

  private static long hash(String text) {
    return Hashing.xxh3_64().hashCharsToLong(text);
  }
}
