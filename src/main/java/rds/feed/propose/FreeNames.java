package rds.feed.propose;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import rds.protocol.XmlNames;

/** Hands out names that differ from each other and from those in use, in any letter case. */
public final class FreeNames {
  /** Leaves room for a number within PostgreSQL's 63 bytes. */
  private static final int LONGEST = 56;

  private final Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  private final Predicate<String> inUse;

  FreeNames(Predicate<String> inUse) {
    this.inUse = inUse;
  }

  /** Names for one table's columns, which keep clear of PostgreSQL's own. */
  static FreeNames ofColumns() {
    return new FreeNames(name -> name.matches("(?i)[xc](min|max)|ctid|tableoid"));
  }

  /** The wish, with a number if it is taken. */
  String take(String wish) {
    String name = wish;
    for (int n = 2; !taken.add(name) || inUse.test(name); n++) {
      name = wish + "_" + n;
    }
    return name;
  }

  /** A table's name for any text. */
  public static String table(String text) {
    String name = identifier(text).toLowerCase(Locale.ROOT);
    return name.matches("(rds|sqlite|pg)_.*") ? "feed_" + name : name;
  }

  /** A column's name for any text. A long one keeps its end, which says most. */
  static String identifier(String text) {
    String name = XmlNames.unescape(text).replaceAll("([^\\p{L}\\p{N}]|[^\\x00-\\uffff])++", "_");
    name = name.substring(Math.max(0, name.length() - LONGEST));
    while (name.getBytes(UTF_8).length > LONGEST) {
      name = name.substring(1);
    }
    name = name.replaceAll("^_|_$", "");
    return name.isEmpty() ? "value" : name;
  }
}
