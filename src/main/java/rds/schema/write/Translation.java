package rds.schema.write;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import rds.schema.FreeSequence;
import rds.schema.UserType;
import rds.schema.expression.Expression;
import rds.schema.expression.ExpressionWriter;
import rds.schema.expression.PortableExpressions;

/**
 * Puts a definition's types and expressions into the target's words.
 *
 * @param exact whether the definition is of the target's own engine
 * @param userTypes the SQL of each enum and domain that the target will have, as it is declared
 * @param sequences the written names of those that the target will have from the source
 * @param leftOut is told of whatever cannot be put so
 */
record Translation(
    DdlDialect dialect,
    boolean exact,
    Map<String, String> userTypes,
    Set<String> sequences,
    Consumer<String> leftOut) {

  /** For a second attempt, of which nothing more need be told. */
  Translation quiet(boolean stillExact) {
    return new Translation(dialect, exact && stillExact, userTypes, sequences, what -> {});
  }

  String quote(String name) {
    return dialect.session.quote(name);
  }

  Optional<String> exactType(String declared) {
    if (!exact) {
      return Optional.empty();
    }
    String element = UserType.element(declared);
    return Optional.ofNullable(userTypes.get(element))
        .map(type -> type + declared.substring(element.length()))
        .or(() -> dialect.exactType(declared));
  }

  ExpressionWriter writer(UnaryOperator<String> columns) {
    return new ExpressionWriter(
        columns,
        dialect::string,
        exact ? dialect::isHarmless : PortableExpressions.FUNCTIONS::contains,
        this::exactType);
  }

  Optional<String> write(Expression expression, UnaryOperator<String> columns) {
    ExpressionWriter plain = writer(columns);
    ExpressionWriter writer =
        !drawsOnlyFromOwnSequences(expression)
            ? plain
            : new ExpressionWriter(
                columns,
                plain.strings(),
                plain.functions().or(FreeSequence.NEXT::equals),
                type -> type.equals(FreeSequence.NAME_TYPE) ? Optional.of(type) : exactType(type));
    return writer.write(exact ? expression : PortableExpressions.of(expression));
  }

  /** Any other name would let the source reach something that it has not described. */
  private boolean drawsOnlyFromOwnSequences(Expression expression) {
    if (FreeSequence.drawnBy(expression).filter(sequences::contains).isPresent()) {
      return true;
    }
    return !(expression instanceof Expression.Call call
            && call.function().equals(FreeSequence.NEXT))
        && !(expression instanceof Expression.Cast cast
            && cast.type().equals(FreeSequence.NAME_TYPE))
        && expression.parts().stream().allMatch(this::drawsOnlyFromOwnSequences);
  }

  /** Passes the SQL on, and lists the thing as left out if there is none. */
  <T> Optional<T> listing(String what, Optional<T> sql) {
    if (sql.isEmpty()) {
      leftOut.accept(what);
    }
    return sql;
  }
}
