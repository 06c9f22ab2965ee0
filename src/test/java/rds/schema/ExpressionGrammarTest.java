package rds.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import rds.fuzz.Schemas;
import rds.schema.expression.Expression;
import rds.schema.expression.ExpressionParser;
import rds.schema.expression.ExpressionWriter;
import rds.testing.Engine;

class ExpressionGrammarTest {
  private static final List<String> COLUMNS = List.of("a", "b\"c");
  private static final List<String> LEAVES =
      List.of(
          "a",
          "\"b\"\"c\"",
          "1",
          "0.5",
          "2e1",
          "NULL",
          "TRUE",
          "'it''s'",
          "'--'",
          "'/*'",
          "''",
          "x'41'");
  private static final List<String> FORMS =
      List.of(
          "#+#",
          "#- #",
          "#*#",
          "#||#",
          "#<#",
          "#=#",
          "#<>#",
          "# AND #",
          "# OR #",
          "(NOT #)",
          "- #",
          "(#)",
          "(# IS NULL)",
          "(#) IS NOT (#)",
          "(# NOT IN (#, #))",
          "((#) BETWEEN (#) AND (#))",
          "coalesce(#, #)",
          "CAST(# AS TEXT)",
          "CASE WHEN # THEN # ELSE # END",
          "# /* why */ LIKE #");

  private final Random random = new Random(Long.getLong("seed", 1));

  @Test
  void whatIsRebuiltHasTheValueOfWhatWasRead() {
    SingleConnectionDataSource source =
        new SingleConnectionDataSource(Engine.SQLITE.fresh().url(), true);
    JdbcTemplate jdbc = new JdbcTemplate(source);
    for (int i = 0; i < 1000; i++) {
      String sql = expression(4);
      Expression read = ExpressionParser.STANDARD.parse(sql, COLUMNS);
      String rebuilt =
          ExpressionWriter.STANDARD.write(read).orElseThrow(() -> new AssertionError(sql));
      assertThat(ExpressionParser.STANDARD.parse(rebuilt, COLUMNS)).as(sql).isEqualTo(read);
      String same =
          "SELECT (%s) IS (%s) FROM (SELECT 3 AS a, 'x' AS \"b\"\"c\")".formatted(sql, rebuilt);
      assertThat(jdbc.queryForObject(same, Boolean.class)).as(same).isTrue();
    }
    source.destroy();
  }

  @Test
  void aDamagedTextIsUnreadableOrStillWithinTheGrammar() {
    List<String> splinters =
        List.of(
            "'",
            "\"",
            ";",
            "--",
            "/*",
            "(",
            ")",
            "\\",
            " SELECT ",
            ".",
            "::",
            "[",
            "?",
            "$$",
            ",",
            " wipe");
    for (int i = 0; i < 5000; i++) {
      StringBuilder sql = new StringBuilder(expression(3));
      for (int cuts = random.nextInt(3); cuts >= 0; cuts--) {
        sql.insert(random.nextInt(sql.length() + 1), pick(splinters));
      }
      Schemas.fuzzerTestOneInput(sql.toString().getBytes(UTF_8));
    }
  }

  @Test
  void depthIsLimited() {
    for (String deep :
        List.of("(".repeat(10_000) + "a" + ")".repeat(10_000), "a" + "::b".repeat(10_000))) {
      assertThat(ExpressionParser.STANDARD.parse(deep, COLUMNS))
          .isInstanceOf(Expression.Unreadable.class);
    }
  }

  private String expression(int depth) {
    if (depth == 0 || random.nextInt(5) == 0) {
      return pick(LEAVES);
    }
    StringBuilder sql = new StringBuilder();
    for (char c : pick(FORMS).toCharArray()) {
      sql.append(c == '#' ? expression(depth - 1) : String.valueOf(c));
    }
    return sql.toString();
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
