package rds.merge.plan;

import java.util.Locale;
import java.util.regex.Pattern;

/** Searches definitions and messages that only the database could parse. */
public final class SqlText {
  private SqlText() {}

  /** Whether the name stands in the text as a word of its own, in any letter case. */
  public static boolean names(String text, String name) {
    // Each trigger is searched for each table, and few hold a table's name at all.
    return text.toUpperCase(Locale.ROOT).contains(name.toUpperCase(Locale.ROOT))
        && Pattern.compile("(?iu)(?<![\\p{L}\\d_])" + Pattern.quote(name) + "(?![\\p{L}\\d_])")
            .matcher(text)
            .find();
  }
}
