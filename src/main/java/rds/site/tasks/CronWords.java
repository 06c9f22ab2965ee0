package rds.site.tasks;

import static java.util.stream.Collectors.joining;

import java.time.DayOfWeek;
import java.time.LocalTime;
import java.time.Month;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import rds.Words;

/** Describes a cron expression in English. */
final class CronWords {
  private static final Pattern NUMBER = Pattern.compile("(?<![/\\d])\\d+");

  private CronWords() {}

  static String of(CronExpression cron) {
    String[] fields = {
      even(cron.minute(), 60),
      even(cron.hour(), 24),
      even(cron.day(), 1),
      even(cron.month(), 12),
      even(cron.weekday(), 1)
    };
    boolean setTimes = fields[0].matches("\\d+") && fields[1].matches("[\\d,]+");
    List<String> days = new ArrayList<>();
    if (!fields[2].equals("*")) {
      days.add(field(fields[2], "day", "on day ", Integer::toString) + " of the month");
    }
    if (!fields[4].equals("*")) {
      days.add(field(fields[4], "day", "on ", day -> name(DayOfWeek.SUNDAY.plus(day))));
    }
    StringJoiner words = new StringJoiner(" ");
    words.add(setTimes ? setTimes(fields[0], fields[1]) : repeats(fields[0], fields[1]));
    if (setTimes || !days.isEmpty()) {
      words.add(
          days.isEmpty()
              ? "every day"
              : String.join(cron.needsBothDays() ? ", only " : " and ", days));
    }
    if (!fields[3].equals("*")) {
      words.add(field(fields[3], "month", "in ", month -> name(Month.of(month))));
    }
    return words.toString();
  }

  /**
   * A step starts anew in each period, so it makes even gaps only where it divides the period. Any
   * other becomes the values that it gives.
   */
  private static String even(CronExpression.Part field, int period) {
    if (!field.text().matches("\\*/\\d+")) {
      return field.text();
    }
    int step = Integer.parseInt(field.text().substring(2));
    BitSet values = field.values();
    if (step == 1 || (step < period && period % step == 0)) {
      return step == 1 ? "*" : field.text();
    }
    return values.cardinality() <= 5
        ? values.stream().mapToObj(Integer::toString).collect(joining(","))
        : values.nextSetBit(0) + "-" + (values.length() - 1) + "/" + step;
  }

  private static String setTimes(String minute, String hours) {
    return field(
        hours, "hour", "at ", hour -> LocalTime.of(hour, Integer.parseInt(minute)).toString());
  }

  private static String repeats(String minutes, String hours) {
    String words = field(minutes, "minute", "at minute ", Integer::toString);
    return hours.equals("*") && minutes.startsWith("*")
        ? words
        : words
            + (hours.startsWith("*") ? ", " : " ")
            + field(hours, "hour", "in hour ", Integer::toString);
  }

  /** Such as "every 5 minutes", or "on Monday to Friday and Sunday". */
  private static String field(String field, String unit, String lead, IntFunction<String> names) {
    if (field.equals("*")) {
      return "every " + unit;
    } else if (field.matches("\\*/\\d+")) {
      return "every " + field.substring(2) + " " + unit + "s";
    }
    return lead
        + NUMBER
            .matcher(field)
            .replaceAll(number -> names.apply(Integer.parseInt(number.group())))
            .replace("-", " to ")
            .replace("/", " in steps of ")
            .replaceFirst(",(?=[^,]*$)", " and ")
            .replace(",", ", ");
  }

  private static String name(Enum<?> dayOrMonth) {
    return Words.heading(Words.lower(dayOrMonth));
  }
}
