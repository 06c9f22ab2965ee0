package rds.database;

import java.util.Locale;
import java.util.UUID;

/**
 * Keys of 36 characters that sort by time in any collation, so that a table's primary key finds its
 * old rows. Each is a letter that starts no UUID, milliseconds in 13 digits, and part of a UUID.
 */
public record TimeOrderedKeys(char letter) {
  /** No key has this time, or a later one. */
  public static final long END = 9_999_999_999_999L;

  public String of(long millis, UUID unique) {
    return start(millis) + unique.toString().replace("-", "").substring(10);
  }

  /** A condition that the column holds such a key, from before this time. */
  public String before(String column, long millis) {
    return "%1$s > '%2$s' AND %1$s < '%3$s'".formatted(column, start(0), start(millis));
  }

  boolean isOne(String key) {
    return key.matches(letter + "\\d{13}\\p{XDigit}{22}");
  }

  public static long millis(String key) {
    return Long.parseLong(key.substring(1, 14));
  }

  private String start(long millis) {
    return String.format(Locale.ROOT, "%c%013d", letter, millis);
  }
}
