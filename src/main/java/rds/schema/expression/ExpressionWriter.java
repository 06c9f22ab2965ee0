package rds.schema.expression;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import rds.schema.expression.Expression.Call;
import rds.schema.expression.Expression.Cast;
import rds.schema.expression.Expression.ColumnName;
import rds.schema.expression.Expression.Constant;
import rds.schema.expression.Expression.Operator;
import rds.schema.expression.Expression.Terms;
import rds.schema.expression.Expression.Text;

/**
 * Builds SQL from an expression.
 *
 * @param columns quotes a column's name
 * @param strings quotes a string
 * @param functions whether a function is known to be harmless
 * @param types a cast's type, if it is a known one
 */
public record ExpressionWriter(
    UnaryOperator<String> columns,
    UnaryOperator<String> strings,
    Predicate<String> functions,
    Function<String, Optional<String>> types) {

  /** Lets any function and type pass, so its text is only for {@link ExpressionParser#STANDARD}. */
  public static final ExpressionWriter STANDARD =
      new ExpressionWriter(
          name -> '"' + name.replace("\"", "\"\"") + '"',
          text -> "'" + text.replace("'", "''") + "'",
          function -> true,
          Optional::of);

  /** Empty if any part is unreadable or unknown. */
  public Optional<String> write(Expression expression) {
    return write(List.of(expression));
  }

  /** With commas between them. */
  public Optional<String> write(List<Expression> expressions) {
    try {
      return Optional.of(sql(expressions, ", "));
    } catch (OutsideGrammar e) {
      return Optional.empty();
    }
  }

  private String sql(List<Expression> expressions, String between) {
    return expressions.stream().map(this::sql).collect(joining(between));
  }

  private String sql(Expression expression) {
    if (expression instanceof Text text) {
      return strings.apply(text.value());
    } else if (expression instanceof Constant constant) {
      return constant.sql();
    } else if (expression instanceof ColumnName column) {
      return columns.apply(column.name());
    } else if (expression instanceof Operator operator) {
      return operator.sql();
    } else if (expression instanceof Terms terms) {
      boolean negative =
          terms.parts().size() == 2
              && terms.parts().get(0).equals(new Operator("-"))
              && terms.parts().get(1) instanceof Constant constant
              && Character.isDigit(constant.sql().charAt(0));
      // The spaces keep two signs from becoming the start of a comment.
      return sql(terms.parts(), negative ? "" : " ");
    } else if (expression instanceof Cast cast) {
      return cast(operand(cast), cast.type());
    } else if (expression instanceof Call call) {
      return sql(call);
    }
    throw new OutsideGrammar();
  }

  /** A cast of an array would move to its elements, unless the array has a type already. */
  private String operand(Cast cast) {
    return cast.value().unwrapped() instanceof Call array
            && array.function().equals(Call.ARRAY)
            && !array.parts().isEmpty()
            && array.parts().get(0) instanceof Cast element
            && element.type().equals("character varying")
            && cast.type().equals("text[]")
        ? cast(sql(array), element.type() + "[]")
        : sql(cast.value());
  }

  private String cast(String value, String type) {
    return "CAST(%s AS %s)".formatted(value, types.apply(type).orElseThrow(OutsideGrammar::new));
  }

  private String sql(Call call) {
    String parts = sql(call.parts(), ", ");
    return switch (call.function()) {
      case Call.PARENTHESES -> "(" + parts + ")";
      case Call.ARRAY -> {
        // Some engines would read the brackets as quotes.
        require("array");
        yield "ARRAY[" + parts + "]";
      }
      case Call.CASE -> "CASE " + parts + " END";
      default -> require(call.function()) + "(" + parts + ")";
    };
  }

  private String require(String function) {
    if (!functions.test(function)) {
      throw new OutsideGrammar();
    }
    return function;
  }
}
