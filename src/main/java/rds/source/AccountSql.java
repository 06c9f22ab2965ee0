package rds.source;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rds.SqlLexer;
import rds.database.Dialect;

/**
 * Makes {@code :account} in a user's SQL equal only that very name. Left to itself, an engine would
 * take münster for munster by a collation, and 07 or 7a for the number 7.
 */
final class AccountSql {
  static final String NAME = "account";

  private static final String ACCOUNT = "(?<!:):account(?![\\p{L}\\d_])";
  private static final String WORD = "[\\p{L}_][\\p{L}\\d_$]*+";

  /** A column, or a function of columns. */
  private static final String OPERAND = "%1$s(?:\\.%1$s)*+(?:\\([^()]*+\\))?+".formatted(WORD);

  /**
   * What shows that an equation is a whole condition, and neither an assignment nor part of a sum.
   */
  private static final String START = "(?:^|\\(|\\b(?:WHERE|AND|OR|NOT|ON|WHEN|HAVING)\\b)\\s*+";

  private static final String END =
      "(?=\\s*+(?:$|[),;]|(?:AND|OR|THEN|WHERE|ON|SET|GROUP|ORDER|HAVING|WINDOW|LIMIT|OFFSET|FETCH|FOR"
          + "|UNION|EXCEPT|INTERSECT|JOIN|LEFT|RIGHT|INNER|CROSS|FULL|RETURNING)\\b))";

  private static final Pattern USE =
      Pattern.compile(
          ("(?i)%1$s(?<equation>(?<left>%3$s)\\s*+(?:(?:==?|<=>)\\s*+%4$s|\\bIN\\s*+\\(\\s*+%4$s\\s*+\\))"
                  + "|%4$s\\s*+(?:==?|<=>)\\s*+(?<right>%3$s))%2$s"
                  + "|(?<collated>\\bCOLLATE\\s++%5$s\\s*+=\\s*+%4$s)|%4$s")
              .formatted(START, END, OPERAND, ACCOUNT, WORD));

  private AccountSql() {}

  /**
   * An equation with a column keeps its use of the column's index, and gains a comparison of exact
   * texts. Anywhere else the name gets an exact collation, unless the SQL chooses one.
   */
  static String exact(String sql, Dialect dialect) {
    if (!Pattern.compile("(?i)" + ACCOUNT).matcher(sql).find()) {
      return sql;
    }
    StringBuilder exact = new StringBuilder();
    int copied = 0;
    for (Matcher use = USE.matcher(masked(sql, dialect)); use.find(); ) {
      if (use.group("equation") != null) {
        String side = use.group("left") != null ? "left" : "right";
        String operand = sql.substring(use.start(side), use.end(side));
        exact.append(sql, copied, use.start("equation"));
        exact.append(
            "(%s AND %s = %s)"
                .formatted(
                    sql.substring(use.start("equation"), use.end()),
                    dialect.textOf(operand),
                    dialect.exactly(":" + NAME)));
      } else if (use.group("collated") != null) {
        exact.append(sql, copied, use.end());
      } else {
        exact.append(sql, copied, use.start()).append(dialect.exactly(use.group()));
      }
      copied = use.end();
    }
    return exact.append(sql, copied, sql.length()).toString();
  }

  /** A text of the same length, with quoted names made plain, and literals and comments blanked. */
  private static String masked(String sql, Dialect dialect) {
    return dialect
        .lexer()
        .rewrite(
            sql,
            token ->
                switch (token.kind()) {
                  case QUOTED ->
                      (SqlLexer.isQuotedName(token.text()) ? "q" : "'")
                          .repeat(token.text().length());
                  case COMMENT -> " ".repeat(token.text().length());
                  default -> token.sql();
                });
  }
}
