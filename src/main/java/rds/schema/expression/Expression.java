package rds.schema.expression;

import java.util.List;
import java.util.stream.Stream;

/**
 * An expression that {@link ExpressionParser} has read. Engines rank their operators differently,
 * so it keeps its terms and parentheses as they were written, and means the same again on its own
 * engine.
 */
public sealed interface Expression {
  /** A string's value. */
  record Text(String value) implements Expression {}

  /** A number, some bits or bytes, or a word such as TRUE or CURRENT_DATE. */
  record Constant(String sql) implements Expression {
    public static final Constant NULL = new Constant("NULL");
  }

  record ColumnName(String name) implements Expression {}

  /** One of the grammar's operators, which stands only in a {@link Terms}. */
  record Operator(String sql) implements Expression {}

  /** Operands with operators before, between and after them. */
  record Terms(List<Expression> parts) implements Expression {}

  /** A function, whose name is in lower case, or one of the three forms that enclose likewise. */
  record Call(String function, List<Expression> parts) implements Expression {
    public static final String PARENTHESES = "";
    public static final String ARRAY = "ARRAY";
    public static final String CASE = "CASE";
  }

  record Cast(Expression value, String type) implements Expression {
    @Override
    public List<Expression> parts() {
      return List.of(value);
    }
  }

  /** Stands for a text outside the grammar, and keeps only the columns that it seems to use. */
  record Unreadable(List<Expression> parts) implements Expression {}

  default List<Expression> parts() {
    return List.of();
  }

  /** Itself, and its parts at any depth. */
  default Stream<Expression> nodes() {
    return Stream.concat(Stream.of(this), parts().stream().flatMap(Expression::nodes));
  }

  default Stream<String> columns() {
    return nodes().filter(ColumnName.class::isInstance).map(node -> ((ColumnName) node).name());
  }

  /** Itself, without any parentheses around the whole. */
  default Expression unwrapped() {
    return this instanceof Call call
            && call.function().equals(Call.PARENTHESES)
            && call.parts().size() == 1
        ? call.parts().get(0).unwrapped()
        : this;
  }
}
