package rds.value;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The dates of mail and RSS: RFC 822, with its short years read as RFC 5322 says. */
final class MailDates {
  private static final List<String> MONTHS =
      List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
  private static final Pattern FORM =
      Pattern.compile(
          "(?:(?<weekday>[a-z]{3})\\s*+,\\s*+)?(?<day>\\d\\d?)\\s++(?<month>%s)\\s++(?<year>\\d{2,4})"
                  .formatted(String.join("|", MONTHS))
              + "\\s++(?<h>\\d\\d?):(?<m>\\d\\d)(?::(?<s>\\d\\d))?\\s*+"
              + "(?:(?:GMT|UTC)?(?<offset>[+-]\\d\\d(?::?\\d\\d)?)|(?<zone>[a-z]{1,5}))"
              + "(?:\\s*+\\([^()]*\\))?",
          Pattern.CASE_INSENSITIVE);

  private MailDates() {}

  /**
   * Empty if the text has another form.
   *
   * @throws DateTimeException if there is no such date
   */
  static Optional<OffsetDateTime> parse(String text) throws BadValue {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    LocalDateTime written =
        LocalDateTime.of(
            year(parts.group("year")),
            MONTHS.indexOf(parts.group("month").toLowerCase(Locale.ROOT)) + 1,
            Integer.parseInt(parts.group("day")),
            Integer.parseInt(parts.group("h")),
            Integer.parseInt(parts.group("m")),
            Integer.parseInt(requireNonNullElse(parts.group("s"), "0")));
    String weekday = parts.group("weekday");
    if (weekday != null && !written.getDayOfWeek().name().regionMatches(true, 0, weekday, 0, 3)) {
      throw new BadValue("names a day of the week on which that date does not fall");
    }
    return Optional.of(
        written.atOffset(
            parts.group("offset") != null
                ? ZoneOffset.of(parts.group("offset"))
                : Zones.offset(parts.group("zone")).orElseThrow(Zones::unknown)));
  }

  private static int year(String digits) {
    int year = Integer.parseInt(digits);
    return digits.length() == 4 ? year : year + (digits.length() == 2 && year < 50 ? 2000 : 1900);
  }
}
