package rds.schema.expression;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rds.SqlLexer;
import rds.SqlLexer.Kind;
import rds.SqlLexer.Token;
import rds.schema.expression.Expression.Call;
import rds.schema.expression.Expression.Cast;
import rds.schema.expression.Expression.ColumnName;
import rds.schema.expression.Expression.Constant;
import rds.schema.expression.Expression.Operator;
import rds.schema.expression.Expression.Terms;
import rds.schema.expression.Expression.Text;
import rds.schema.expression.Expression.Unreadable;

/**
 * Reads an expression that nobody vouches for. Operands and operators must take turns, so that a
 * column's name can never come to stand for a function, a type or a table. Which functions and
 * types are harmless is for the {@link ExpressionWriter} to say.
 */
public final class ExpressionParser {
  private static final int LONGEST = 32_000;
  private static final int DEEPEST = 60;

  private static final Pattern NUMBER =
      Pattern.compile(
          "0x\\p{XDigit}++|[xX]'\\p{XDigit}*+'|[bB]'[01]*+'|(?:\\d++(?:\\.\\d*+)?|\\.\\d++)(?:[eE][+-]?\\d++)?");
  private static final String LONG_SIGNS =
      "->>|#>>|<=>|!~~\\*?|~~\\*?|!~\\*?|~\\*|->|#>|<=|>=|<>|!=|==|\\|\\||&&|@>|<@|<<|>>";

  private static final Set<String> CONSTANTS =
      words(
          "NULL TRUE FALSE MINVALUE MAXVALUE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP CURRENT_USER");
  private static final String UNITS = "YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND";
  private static final Set<String> FIELDS = words(UNITS + " EPOCH DOW ISODOW DOY");
  private static final Set<String> TYPE_WORDS =
      words(UNITS + " VARYING PRECISION WITH WITHOUT TIME ZONE TO UNSIGNED");

  private static final List<List<String>> PREFIXES =
      operators(
          "NOT - + ~ ! WHEN INTERVAL BOTH BOTH_FROM LEADING LEADING_FROM TRAILING TRAILING_FROM");
  private static final List<List<String>> POSTFIXES =
      operators("IS_NULL IS_NOT_NULL ISNULL NOTNULL " + UNITS);
  private static final List<List<String>> INFIXES =
      operators(
          "AND OR XOR = == <> != < <= > >= <=> + - * / % ^ & | << >> || DIV MOD IS IS_NOT"
              + " IS_DISTINCT_FROM IS_NOT_DISTINCT_FROM IN NOT_IN BETWEEN NOT_BETWEEN LIKE NOT_LIKE ESCAPE"
              + " GLOB NOT_GLOB REGEXP NOT_REGEXP ~ ~* !~ !~* ~~ ~~* !~~ !~~* -> ->> #> #>> @> <@ &&"
              + " AT_TIME_ZONE FROM FOR WHEN THEN ELSE");

  /** For standard SQL, and for what {@link ExpressionWriter#STANDARD} writes. */
  public static final ExpressionParser STANDARD =
      new ExpressionParser(SqlLexer.STANDARD, quoted -> quoted.replace("''", "'"));

  private final SqlLexer lexer;
  private final UnaryOperator<String> unescape;

  /** {@code unescape} gives a string's value from what stands between its quotes. */
  public ExpressionParser(SqlLexer lexer, UnaryOperator<String> unescape) {
    this.lexer =
        lexer
            .with(Kind.WORD, "(?:" + NUMBER.pattern() + ")(?![\\p{L}\\d_])")
            .with(Kind.SIGN, LONG_SIGNS);
    this.unescape = unescape;
  }

  /** The expression, which may use these columns. A text outside the grammar is unreadable. */
  public Expression parse(String sql, Collection<String> columns) {
    if (sql.length() > LONGEST) {
      return new Unreadable(columns.stream().<Expression>map(ColumnName::new).toList());
    }
    Reading reading = new Reading(sql, columns);
    try {
      Expression expression = reading.terms(0);
      require(reading.at == reading.tokens.size() && sql.indexOf('\0') < 0);
      return expression.unwrapped();
    } catch (OutsideGrammar e) {
      return new Unreadable(
          reading.tokens.stream().flatMap(token -> reading.column(token).stream()).toList());
    }
  }

  /** Expressions with commas between them, or none. */
  public List<Expression> parseList(String sql, Collection<String> columns) {
    if (sql.isBlank()) {
      return List.of();
    }
    Expression list = parse("list(" + sql + "\n)", columns);
    return list instanceof Call
        ? list.parts()
        : List.of(new Unreadable(list.columns().<Expression>map(ColumnName::new).toList()));
  }

  private static void require(boolean condition) {
    if (!condition) {
      throw new OutsideGrammar();
    }
  }

  private static Set<String> words(String all) {
    return Set.of(all.split(" "));
  }

  /** The longest come first, so that IS NOT is not taken for IS. */
  private static List<List<String>> operators(String all) {
    return Stream.of(all.split(" "))
        .map(operator -> List.of(operator.split("_")))
        .sorted(Comparator.comparingInt(words -> -words.size()))
        .toList();
  }

  private final class Reading {
    private final List<Token> tokens;
    private final Collection<String> columns;
    private int at;

    Reading(String sql, Collection<String> columns) {
      this.tokens =
          lexer.tokens(sql).stream()
              .filter(token -> token.kind() != Kind.SPACE && token.kind() != Kind.COMMENT)
              .toList();
      this.columns = columns;
    }

    Expression terms(int depth) {
      List<Expression> terms = new ArrayList<>();
      do {
        while (operator(PREFIXES, terms)) {}
        terms.add(casts(operand(depth), depth));
        while (operator(POSTFIXES, terms)) {}
      } while (operator(INFIXES, terms));
      return terms.size() == 1 ? terms.get(0) : new Terms(terms);
    }

    private boolean operator(List<List<String>> known, List<Expression> terms) {
      for (List<String> words : known) {
        int matched = 0;
        while (matched < words.size() && peek(matched).equals(words.get(matched))) {
          matched++;
        }
        if (matched == words.size()) {
          at += matched;
          // Before a name, IN reads a table on some engines.
          require(!words.contains("IN") || peek(0).equals("("));
          return terms.add(new Operator(String.join(" ", words)));
        }
      }
      return false;
    }

    private Expression casts(Expression value, int depth) {
      require(depth < DEEPEST);
      return accept("::") ? casts(new Cast(value, type()), depth + 1) : value;
    }

    private Expression operand(int depth) {
      require(depth < DEEPEST);
      String word = peek(0);
      Token token = next();
      if (token.kind() == Kind.QUOTED && word.startsWith("'")) {
        return new Text(unescape.apply(token.text().substring(1, token.text().length() - 1)));
      }
      if (NUMBER.matcher(token.text()).matches()) {
        return new Constant(token.text());
      }
      if (word.matches("_(UTF8\\w*|LATIN1|ASCII)") && peek(0).startsWith("'")) {
        return operand(depth + 1);
      }
      if (word.equals("(")) {
        return new Call(Call.PARENTHESES, list(")", depth));
      }
      if (word.equals(Call.CASE)) {
        return new Call(Call.CASE, list("END", depth));
      }
      if (word.equals(Call.ARRAY) && accept("[")) {
        return new Call(Call.ARRAY, list("]", depth));
      }
      if (word.matches("[A-Z]\\w*") && accept("(")) {
        return call(word, depth);
      }
      return CONSTANTS.contains(word)
          ? new Constant(word)
          : column(token).orElseThrow(OutsideGrammar::new);
    }

    private Expression call(String function, int depth) {
      String name = function.toLowerCase(Locale.ROOT);
      if (function.equals("CAST")) {
        Expression value = terms(depth + 1);
        require(accept("AS"));
        Cast cast = new Cast(value, type());
        require(accept(")"));
        return cast;
      }
      if (function.equals("EXTRACT")) {
        String field = peek(0);
        require(FIELDS.contains(field) && accept(field) && accept("FROM"));
        Expression from = terms(depth + 1);
        require(accept(")"));
        return new Call(
            name, List.of(new Terms(List.of(new Constant(field), new Operator("FROM"), from))));
      }
      return new Call(name, list(")", depth));
    }

    private List<Expression> list(String end, int depth) {
      List<Expression> items = new ArrayList<>();
      while (!accept(end)) {
        require(items.isEmpty() || accept(","));
        items.add(terms(depth + 1));
      }
      return items;
    }

    /** A type's text, spaced as catalogs do it. */
    private String type() {
      StringBuilder type = new StringBuilder(name());
      if (accept(".")) {
        type.append('.').append(name());
      }
      while (true) {
        if (TYPE_WORDS.contains(peek(0))) {
          type.append(' ').append(name());
        } else if (accept("(")) {
          StringJoiner limits = new StringJoiner(",", "(", ")");
          do {
            require(peek(0).matches("\\d+"));
            limits.add(next().text());
          } while (accept(","));
          require(accept(")"));
          type.append(limits);
        } else if (accept("[")) {
          require(accept("]"));
          type.append("[]");
        } else {
          return type.toString();
        }
      }
    }

    private String name() {
      Token token = next();
      require(token.text().matches("(?s)[\\p{L}_][\\p{L}\\p{M}\\d_$]*|\".+\""));
      return token.text();
    }

    Optional<Expression> column(Token token) {
      if (token.kind() != Kind.WORD && !SqlLexer.isQuotedName(token.text())) {
        return Optional.empty();
      }
      String name = SqlLexer.unquoted(token.text());
      return (columns.contains(name)
              ? Optional.of(name)
              : columns.stream().filter(name::equalsIgnoreCase).findFirst())
          .map(ColumnName::new);
    }

    private String peek(int ahead) {
      return at + ahead < tokens.size()
          ? tokens.get(at + ahead).text().toUpperCase(Locale.ROOT)
          : "";
    }

    private Token next() {
      require(at < tokens.size());
      return tokens.get(at++);
    }

    private boolean accept(String word) {
      boolean found = peek(0).equals(word);
      at += found ? 1 : 0;
      return found;
    }
  }
}
