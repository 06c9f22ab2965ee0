package rds.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import rds.Failure;
import rds.schema.SchemaCopy;
import rds.schema.expression.Expression;
import rds.schema.expression.ExpressionParser;
import rds.schema.expression.ExpressionWriter;

/**
 * Any text gives an expression of known words alone, or none. As a schema it gives a definition
 * that can be written again, or a failure in words.
 */
public final class Schemas {
  private static final ExpressionWriter WRITER =
      new ExpressionWriter(
          column -> "@",
          text -> "@",
          "coalesce"::equals,
          type -> Optional.of(type).filter("TEXT"::equals));

  private Schemas() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    Expression expression = ExpressionParser.STANDARD.parse(text, List.of("a", "b\"c"));
    WRITER
        .write(expression)
        .map(
            sql ->
                sql.replaceAll(
                    "[xXbB]'\\p{XDigit}*'|0x\\p{XDigit}+|[\\d.]+([eE][+-]?\\d+)?|coalesce", "@"))
        .ifPresent(
            sql ->
                assertThat(sql)
                    .as(text)
                    .doesNotContainPattern("[a-z'\"`;\\\\?$\\[{]|--|/\\*|SELECT|@ +[(@]"));
    try {
      assertThat(SchemaCopy.xml(SchemaCopy.parse(text))).contains("<Schema");
    } catch (Failure expected) {
      assertThat(expected.getMessage()).matches("(?s)Cannot read it.*|.*\\.");
    }
  }
}
