package rds;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL into tokens. It knows no grammar, and never refuses a text. */
public final class SqlLexer {
  /** SQL pasted from a web page is spaced with these, which no database takes for space. */
  public static final String NO_BREAK_SPACE = "\u00A0";

  /** What a token is. Where several kinds fit, the first one wins. */
  public enum Kind {
    /** A string literal or a quoted name. */
    QUOTED("(?:'[^']*+')++|(?:\"[^\"]*+\")++"),
    COMMENT("--[^\n]*+|/\\*.*?\\*/"),
    /** Found only by a lexer that has been told what one looks like. */
    URL("(?!)"),
    /** A colon and a name. */
    PARAMETER(":[\\p{L}_][\\p{L}\\d_]*+"),
    /** A name, a keyword or digits. */
    WORD("[\\p{L}\\p{M}\\d_$]++"),
    SPACE("[\\s" + NO_BREAK_SPACE + "]"),
    SIGN("::|.");

    private final String standard;

    Kind(String standard) {
      this.standard = standard;
    }
  }

  /** A piece of SQL, and the index at which it starts. */
  public record Token(Kind kind, String text, int start) {
    public int end() {
      return start + text.length();
    }

    /** The text as a database must get it. */
    public String sql() {
      return text.equals(NO_BREAK_SPACE) ? " " : text;
    }
  }

  // Further forms of QUOTED.
  public static final String BACKTICKS = "(?:`[^`]*+`)++";
  public static final String BRACKETS = "\\[[^]]*+]";
  public static final String DOLLAR_QUOTES = "(?<tag>\\$\\w*\\$).*?\\k<tag>";
  public static final String ESCAPE_STRINGS = "[eE]'(?:[^'\\\\]++|\\\\.|'')*+'";
  public static final String BACKSLASH_ESCAPES =
      "(?:'(?:[^'\\\\]++|\\\\.)*+')++|(?:\"(?:[^\"\\\\]++|\\\\.)*+\")++";

  private static final List<Kind> KINDS = List.of(Kind.values());

  public static final SqlLexer STANDARD = new SqlLexer(kind -> kind.standard);

  private final Function<Kind, String> forms;
  private final Pattern pattern;

  private SqlLexer(Function<Kind, String> forms) {
    this.forms = forms;
    this.pattern =
        Pattern.compile(
            KINDS.stream()
                .map(kind -> "(?<" + kind + ">" + forms.apply(kind) + ")")
                .collect(joining("|")),
            Pattern.DOTALL);
  }

  /** A lexer that first tries these regular expressions for tokens of this kind. */
  public SqlLexer with(Kind kind, String... more) {
    return new SqlLexer(
        each -> (each == kind ? String.join("|", more) + "|" : "") + forms.apply(each));
  }

  /** The tokens, which together are the whole text. */
  public List<Token> tokens(String sql) {
    List<Token> tokens = new ArrayList<>();
    for (Matcher found = pattern.matcher(sql); found.find(); ) {
      for (Kind kind : KINDS) {
        if (found.start(kind.name()) >= 0) {
          tokens.add(new Token(kind, found.group(), found.start()));
        }
      }
    }
    return tokens;
  }

  /** The text with each token replaced. */
  public String rewrite(String sql, Function<Token, String> replacement) {
    return tokens(sql).stream().map(replacement).collect(joining());
  }

  public static boolean isQuotedName(String word) {
    return word.length() > 1 && "\"`[".indexOf(word.charAt(0)) >= 0;
  }

  /** A name without its quotes, if it has any. */
  public static String unquoted(String word) {
    if (!isQuotedName(word)) {
      return word;
    }
    String quote = word.substring(word.length() - 1);
    return word.substring(1, word.length() - 1).replace(quote + quote, quote);
  }
}
