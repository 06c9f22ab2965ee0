package rds.schema.expression;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import rds.schema.expression.Expression.Call;
import rds.schema.expression.Expression.Cast;
import rds.schema.expression.Expression.ColumnName;
import rds.schema.expression.Expression.Constant;
import rds.schema.expression.Expression.Operator;
import rds.schema.expression.Expression.Terms;
import rds.schema.expression.Expression.Text;
import rds.schema.expression.Expression.Unreadable;

/** Finds what an expression of one engine means on any other. */
public final class PortableExpressions {
  /** A value that every engine can make, each under a name of its own. */
  public enum Generator {
    NOW(
        "current_timestamp localtimestamp current_time localtime now curtime utc_timestamp sysdate transaction_timestamp statement_timestamp clock_timestamp getdate getutcdate sysdatetime sysutcdatetime sysdatetimeoffset"),
    TODAY("current_date curdate utc_date"),
    UUID("gen_random_uuid uuid_generate_v4 uuid random_uuid newid newsequentialid");

    private final String names;

    Generator(String names) {
      this.names = names;
    }
  }

  public static final Set<String> FUNCTIONS = Set.of("lower", "upper", "abs", "coalesce", "nullif");

  private static final Set<String> OPERATORS =
      Set.of(
          "AND",
          "OR",
          "NOT",
          "=",
          "<>",
          "!=",
          "<",
          "<=",
          ">",
          ">=",
          "+",
          "-",
          "*",
          "IS NULL",
          "IS NOT NULL",
          "IN",
          "NOT IN",
          "BETWEEN");
  private static final Map<String, String> SYNONYMS =
      Map.of("lcase", "lower", "ucase", "upper", "ifnull", "coalesce");

  /** Comparisons with each element of an array, as a list would have them. */
  private static final Map<String, String> MEMBERSHIPS = Map.of("= any", "IN", "<> all", "NOT IN");

  private static final Expression NONE = new Unreadable(List.of());

  private PortableExpressions() {}

  /** The expression in terms that all engines share. Any other part becomes unreadable. */
  public static Expression of(Expression expression) {
    if (expression instanceof Cast cast) {
      Expression value = of(cast.value()).unwrapped();
      boolean idle =
          value instanceof Text
              || value instanceof Constant
              || (cast.type().matches("(text|character varying)(\\[])?")
                  && !(value instanceof Terms));
      return idle ? value : NONE;
    }
    if (expression instanceof Call call) {
      String function = SYNONYMS.getOrDefault(call.function(), call.function());
      return FUNCTIONS.contains(function)
              || function.equals(Call.PARENTHESES)
              || function.equals(Call.ARRAY)
          ? new Call(function, call.parts().stream().map(PortableExpressions::of).toList())
          : NONE;
    }
    if (expression instanceof Terms terms) {
      return terms(terms.parts());
    }
    boolean shared =
        expression instanceof Text
            || expression instanceof ColumnName
            || (expression instanceof Operator operator && OPERATORS.contains(operator.sql()))
            || (expression instanceof Constant constant
                && constant.sql().matches("NULL|TRUE|FALSE|[\\d.]+"));
    return shared ? expression : NONE;
  }

  private static Expression terms(List<Expression> given) {
    List<Expression> terms = new ArrayList<>();
    for (int i = 0; i < given.size(); i++) {
      if (i > 0
          && given.get(i - 1) instanceof Operator operator
          && given.get(i) instanceof Call each
          && MEMBERSHIPS.containsKey(operator.sql() + " " + each.function())
          && each.parts().size() == 1
          && of(each.parts().get(0)).unwrapped() instanceof Call array
          && array.function().equals(Call.ARRAY)) {
        terms.set(
            i - 1,
            new Operator(MEMBERSHIPS.getOrDefault(operator.sql() + " " + each.function(), "")));
        terms.add(new Call(Call.PARENTHESES, array.parts()));
      } else {
        terms.add(of(given.get(i)));
      }
    }
    return new Terms(terms);
  }

  /** The text of a string, a truth value or a number, with any cast or sign. */
  public static Optional<String> literal(Expression expression) {
    Expression value = uncast(expression);
    if (value instanceof Terms terms
        && terms.parts().size() == 2
        && terms.parts().get(0).equals(new Operator("-"))) {
      return literal(terms.parts().get(1)).map(number -> "-" + number);
    }
    if (value instanceof Constant constant
        && constant.sql().matches("TRUE|FALSE|[\\d.][\\d.eE+-]*|[bB]'[01]'")) {
      return Optional.of(constant.sql().replaceAll("^[bB]'|'$", ""));
    }
    return value instanceof Text text ? Optional.of(text.value()) : Optional.empty();
  }

  public static Optional<Generator> generator(Expression expression) {
    Expression value = uncast(expression);
    List<Expression> parts = value.parts();
    if (value instanceof Terms
        && parts.size() == 3
        && parts.get(1).equals(new Operator("AT TIME ZONE"))
        && says(parts.get(2), "utc")) {
      return generator(parts.get(0));
    }
    String name =
        value instanceof Call call
            ? call.function()
            : value instanceof Constant constant ? constant.sql() : "";
    if (name.equals("timezone") && parts.size() == 2 && says(parts.get(0), "utc")) {
      return generator(parts.get(1));
    }
    if (name.matches("date|time|datetime") && parts.size() == 1 && says(parts.get(0), "now")) {
      return Optional.of(name.equals("date") ? Generator.TODAY : Generator.NOW);
    }
    return Stream.of(Generator.values())
        .filter(generator -> Stream.of(generator.names.split(" ")).anyMatch(name::equalsIgnoreCase))
        .findFirst();
  }

  public static Expression uncast(Expression expression) {
    Expression value = expression.unwrapped();
    return value instanceof Cast cast ? uncast(cast.value()) : value;
  }

  private static boolean says(Expression expression, String word) {
    return literal(expression).filter(word::equalsIgnoreCase).isPresent();
  }
}
