package rds.database;

import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names for short-lived tables. Each is unique and holds its time, so that leftovers can be found.
 */
public record DatedNames(String prefix) {
  private static final Duration LEFTOVER_AGE = Duration.ofDays(1);

  public String next() {
    return prefix
        + Instant.now().getEpochSecond()
        + "_"
        + Long.toString(new Random().nextLong(1L << 40), 36);
  }

  /** Whether work that was killed long ago left a table whose name starts with one of these. */
  public boolean isLeftover(String table) {
    Matcher name = Pattern.compile("(?i)" + prefix + "(\\d{10})_\\w+").matcher(table);
    return name.matches()
        && Instant.ofEpochSecond(Long.parseLong(name.group(1)))
            .plus(LEFTOVER_AGE)
            .isBefore(Instant.now());
  }
}
