package rds.schema;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.schema.expression.Expression;

/**
 * A sequence that is no column's counter. The application draws from it, or a part of a default.
 *
 * @param last the latest value that it gave; null if it has given none
 */
public record FreeSequence(ColumnDefinition.Sequence sequence, @Nullable Long last) {
  public static final String NEXT = "nextval";
  public static final String NAME_TYPE = "regclass";

  public ObjectName name() {
    return sequence.name();
  }

  /** The written name of the sequence, if the expression is a call that draws from one. */
  public static Optional<String> drawnBy(Expression expression) {
    return expression instanceof Expression.Call call
            && call.function().equals(NEXT)
            && call.parts().size() == 1
            && call.parts().get(0) instanceof Expression.Cast cast
            && cast.type().equals(NAME_TYPE)
            && cast.value() instanceof Expression.Text name
        ? Optional.of(name.value().replace("\"", ""))
        : Optional.empty();
  }
}
