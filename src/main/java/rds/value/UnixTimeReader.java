package rds.value;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.regex.Pattern;

/**
 * Reads a time that is counted from the start of 1970 in UTC.
 *
 * @param places by how many decimal places its unit is less than a second
 */
record UnixTimeReader(int places) implements FormatReader {
  private static final Pattern COUNT = Pattern.compile("-?\\d{1,18}(\\.\\d{1,9})?");

  /** The start of the year 5000. A later time is one in a smaller unit. */
  private static final BigDecimal LATEST = BigDecimal.valueOf(95_617_584_000L);

  @Override
  public String read(String text) throws BadValue {
    if (!COUNT.matcher(text).matches()) {
      throw new BadValue("is no Unix time, which is a plain number");
    }
    BigDecimal seconds = new BigDecimal(text).movePointLeft(places);
    if (seconds.abs().compareTo(LATEST) >= 0) {
      throw new BadValue(
          "is too large for its <Format>: unix reads seconds, and unix-ms milliseconds");
    }
    long nanos = seconds.remainder(BigDecimal.ONE).movePointRight(9).longValue();
    return Instant.ofEpochSecond(seconds.longValue(), nanos).toString();
  }
}
