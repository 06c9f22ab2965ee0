package rds.database;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL into its names, literals and single signs. */
public final class SqlWords {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{M}\\d_$]+");

  /** Space and comments, but for the comments whose text MySQL runs. */
  private static final Pattern IDLE = Pattern.compile("(?s)\\s|--.*|#.+|/\\*(?!M?!).*");

  private SqlWords() {}

  public static List<String> of(String sql, Dialect dialect) {
    List<String> words = new ArrayList<>();
    String before = "";
    for (Matcher token = SqlScript.tokens(sql, dialect); token.find(); before = token.group()) {
      if (continues(before, token.group())) {
        words.set(words.size() - 1, words.get(words.size() - 1) + token.group());
      } else if (!IDLE.matcher(token.group()).matches()) {
        words.add(token.group());
      }
    }
    return words;
  }

  /** A name with letters beyond ASCII comes in pieces, as does a text with a doubled quote. */
  private static boolean continues(String before, String piece) {
    char first = piece.charAt(0);
    return NAME.matcher(piece).matches()
        ? NAME.matcher(before).matches()
        : "'\"`".indexOf(first) >= 0 && before.indexOf(first) == 0;
  }
}
