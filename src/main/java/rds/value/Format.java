package rds.value;

import java.util.Locale;

/** How another program writes a date or a number: a pattern, read in a locale. */
public record Format(String pattern, Locale locale) {
  /** Turns trimmed text in this format into the value's text form. Not thread-safe. */
  public interface Reader {
    String read(String text) throws BadValue;
  }

  /**
   * A reader of Unix times, of numbers if the pattern has a digit's place, and else of dates.
   *
   * @throws BadValue if the pattern is wrong; the message completes "the pattern ..."
   */
  public Reader reader() throws BadValue {
    boolean number = hasAnyOf("0#");
    return switch (pattern.toLowerCase(Locale.ROOT)) {
      case "unix" -> new UnixTimeReader(0);
      case "unix-ms" -> new UnixTimeReader(3);
      default -> number ? new NumberReader(this) : new DateReader(this);
    };
  }

  /** Whether one of these symbols stands in the pattern, outside quotes. */
  boolean hasAnyOf(String symbols) {
    return pattern.replaceAll("'[^']*'", "").chars().anyMatch(c -> symbols.indexOf(c) >= 0);
  }
}
