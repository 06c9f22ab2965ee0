package rds.value;

import java.util.Locale;

/** How another program writes a date or a number: a pattern, read in a locale. */
public record Format(String pattern, Locale locale) {

  /**
   * A reader of Unix times, of numbers if the pattern has a digit's place, and else of dates.
   *
   * @throws BadValue if the pattern is wrong; the message completes "the pattern ..."
   */
  public FormatReader reader() throws BadValue {

    return switch (pattern.toLowerCase(Locale.ROOT)) {
      case "unix" -> new UnixTimeReader(0);
      case "unix-ms" -> new UnixTimeReader(3);
      default ->
          hasAnyOf("0#")
              ? new NumberReader(pattern, locale)
              : new DateReader(pattern, locale, hasAnyOf("zv"));
    };
  }

  /** Whether one of these symbols stands in the pattern, outside quotes. */
  private boolean hasAnyOf(String symbols) {
    return pattern.replaceAll("'[^']*'", "").chars().anyMatch(c -> symbols.indexOf(c) >= 0);
  }
}
