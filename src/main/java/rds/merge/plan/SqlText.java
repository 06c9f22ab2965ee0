package rds.merge.plan;

import java.util.regex.Pattern;

/** Searches definitions and messages that only the database could parse. */
public final class SqlText {
  private SqlText() {}

  /** Whether the name stands in the text as a word of its own, in any letter case. */
  public static boolean names(String text, String name) {
    return Pattern.compile("(?iu)(?<![\\p{L}\\d_])" + Pattern.quote(name) + "(?![\\p{L}\\d_])")
        .matcher(text)
        .find();
  }
}
