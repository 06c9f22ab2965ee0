package rds.site.tasks;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The five fields of a crontab line, with the meaning that Vixie cron gives them. */
record CronExpression(Part minute, Part hour, Part day, Part month, Part weekday) {
  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@yearly", "0 0 1 1 *",
          "@annually", "0 0 1 1 *",
          "@monthly", "0 0 1 * *",
          "@weekly", "0 0 * * 0",
          "@daily", "0 0 * * *",
          "@midnight", "0 0 * * *",
          "@hourly", "0 * * * *");
  private static final List<String> MONTHS =
      List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
  private static final List<String> WEEKDAYS =
      List.of("sun", "mon", "tue", "wed", "thu", "fri", "sat");

  /** The longest wait for 29 February to fall on a given weekday. */
  private static final int YEARS = 40;

  /** One field, as it was written and as the values that it allows. */
  record Part(String text, BitSet values) {
    private static final Pattern RANGE =
        Pattern.compile("(?:\\*|(\\w+)(?:-(\\w+))?)(?:/(\\d{1,9}))?");

    static Part parse(String written, int least, int most, List<String> names) {
      // The first release stored schedules in these loose forms too: "/5", "+5" and "1-9/2/2".
      String text = written.replaceAll("(^|,)/", "$1*/").replaceAll("\\+|(?<=/\\d{1,9})/[^,]*", "");
      BitSet values = new BitSet();
      for (String item : text.toLowerCase(Locale.ROOT).split(",", -1)) {
        Matcher range = RANGE.matcher(item);
        if (!range.matches()) {
          throw new IllegalArgumentException(item);
        }
        int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
        int from = range.group(1) == null ? least : value(range.group(1), least, names);
        int to =
            range.group(2) != null
                ? value(range.group(2), least, names)
                : range.group(1) == null || range.group(3) != null ? most : from;
        if (to == 0 && from > 0 && names.equals(WEEKDAYS)) {
          to = 7; // Sunday also ends the week.
        }
        if (step == 0 || from < least || to > most || from > to) {
          throw new IllegalArgumentException(item);
        }
        for (int value = from; value <= to; value += step) {
          values.set(names.equals(WEEKDAYS) ? value % 7 : value);
        }
      }
      return new Part(text, values);
    }

    private static int value(String word, int least, List<String> names) {
      return names.contains(word) ? least + names.indexOf(word) : Integer.parseInt(word);
    }

    boolean startsWithStar() {
      return text.startsWith("*");
    }
  }

  /**
   * Reads five fields, or a nickname such as {@code @daily}.
   *
   * @throws IllegalArgumentException for anything else
   */
  static CronExpression parse(String text) {
    String[] fields = NICKNAMES.getOrDefault(text.toLowerCase(Locale.ROOT), text).split(" ", -1);
    if (fields.length != 5) {
      throw new IllegalArgumentException(text);
    }
    return new CronExpression(
        Part.parse(fields[0], 0, 59, List.of()),
        Part.parse(fields[1], 0, 23, List.of()),
        Part.parse(fields[2], 1, 31, List.of()),
        Part.parse(fields[3], 1, 12, MONTHS),
        Part.parse(fields[4], 0, 7, WEEKDAYS));
  }

  /** A date must match both day fields if one starts with a star, and otherwise either. */
  boolean needsBothDays() {
    return day.startsWithStar() || weekday.startsWithStar();
  }

  /** The first minute after this time that matches, if one ever does. */
  Optional<LocalDateTime> after(LocalDateTime time) {
    LocalDateTime next = time.truncatedTo(ChronoUnit.MINUTES).plusMinutes(1);
    while (next.getYear() <= time.getYear() + YEARS) {
      if (!matches(next.toLocalDate())) {
        next = next.toLocalDate().plusDays(1).atStartOfDay();
      } else if (!hour.values().get(next.getHour())) {
        next = next.withMinute(0).plusHours(1);
      } else if (!minute.values().get(next.getMinute())) {
        next = next.plusMinutes(1);
      } else {
        return Optional.of(next);
      }
    }
    return Optional.empty();
  }

  private boolean matches(LocalDate date) {
    boolean byDay = day.values().get(date.getDayOfMonth());
    boolean byWeekday = weekday.values().get(date.getDayOfWeek().getValue() % 7);
    return month.values().get(date.getMonthValue())
        && (needsBothDays() ? byDay && byWeekday : byDay || byWeekday);
  }
}
