package rds.feed.propose;

import java.util.Locale;
import java.util.regex.Pattern;

/** As much of a declared type as the values cannot tell. */
enum DeclaredType {
  TEXT,
  FRACTION,
  OTHER;

  private static final Pattern TEXTS =
      Pattern.compile("(normalized)?string|token|\\w*text|(var)?char|enum|set");
  private static final Pattern FRACTIONS = Pattern.compile("decimal|double|float|single|number");

  /** From a name such as {@code xs:string}, {@code Edm.Decimal} or {@code varchar(5)}. */
  static DeclaredType named(String type) {
    String word = type.toLowerCase(Locale.ROOT).replaceAll("(?s)^[\\w-]*[:.]|[( ].*", "");
    return TEXTS.matcher(word).matches()
        ? TEXT
        : FRACTIONS.matcher(word).matches() ? FRACTION : OTHER;
  }
}
