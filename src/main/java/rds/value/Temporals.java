package rds.value;

import static java.util.Objects.requireNonNullElse;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rds.value.ValueType.Extra;
import rds.value.ValueType.Kind;

/** The text forms of dates and times. The JVM's zone plays no part. */
final class Temporals {
  private static final String TIME =
      "(?<h>\\d\\d):?(?<m>\\d\\d)(?::?(?<s>\\d\\d)(?:[.,](?<f>\\d{1,9})\\d*)?)?";
  private static final String ZONE = " ?(?<z>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d){0,2})?";
  private static final Pattern DATE_TIME =
      Pattern.compile(
          "(?<date>\\d{4}-\\d\\d-\\d\\d|\\d{8})(?:(?:T| +)" + TIME + ")?" + ZONE,
          Pattern.CASE_INSENSITIVE);
  private static final Pattern TIME_ONLY = Pattern.compile("(?=..:)" + TIME + ZONE);
  private static final Pattern FAR =
      Pattern.compile("-?infinity|\\d{4}-\\d\\d-\\d\\d.* BC|\\d{5,7}-\\d\\d-\\d\\d.*");
  private static final Pattern ZERO =
      Pattern.compile("(0000-\\d\\d-\\d\\d|\\d{4}-00-\\d\\d|\\d{4}-\\d\\d-00)([T ][\\d:.]+Z?)?");
  private static final Pattern SPAN =
      Pattern.compile("(-\\d+|\\d{3}|2[4-9]|[3-9]\\d):\\d\\d:\\d\\d(\\.\\d+)?");

  /** The parts that a text gave. At least one of date and time is there. */
  private record Parts(
      @Nullable LocalDate date, @Nullable LocalTime time, @Nullable ZoneOffset offset) {}

  private Temporals() {}

  static String convert(ValueType type, String padded) throws BadValue {
    String text = Texts.trim(padded);
    if (isExtra(type, text)) {
      return text;
    }
    Parts parts = parse(text);
    LocalDate date = parts.date();
    LocalTime time = requireNonNullElse(parts.time(), LocalTime.MIDNIGHT);
    if (date == null) {
      if (type.kind() != Kind.TIME && type.kind() != Kind.MOMENT) {
        throw new BadValue("is a time with no date");
      }
      LocalDateTime utc = utc(LocalDate.EPOCH.atTime(time), parts.offset());
      LocalDateTime rounded = round(utc, type.scale());
      // Rounding up must not wrap round to the start of the day.
      boolean wraps = !rounded.toLocalDate().equals(utc.toLocalDate());
      return DateTimeFormatter.ISO_LOCAL_TIME.format(
          wraps ? rounded.minusNanos(unit(type.scale())) : rounded);
    }
    if (type.kind() == Kind.TIME) {
      throw new BadValue("has a date, and the column holds only a time");
    }
    if (type.kind() == Kind.DATE || (type.kind() == Kind.MOMENT && parts.time() == null)) {
      if (parts.offset() == null && !time.equals(LocalTime.MIDNIGHT)) {
        throw new BadValue(
            "has a time, and the column holds only a date; <Type>DateOnly</Type> drops the time");
      }
      return date.toString();
    }
    LocalDateTime stored = round(utc(date.atTime(time), parts.offset()), type.scale());
    if (stored.getYear() < 1 || stored.getYear() > 9999) {
      throw new BadValue("falls outside the years 1 to 9999");
    }
    boolean zoned =
        type.kind() == Kind.INSTANT || (type.kind() == Kind.MOMENT && parts.offset() != null);
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(stored) + (zoned ? "Z" : "");
  }

  /** The date as written, whatever time follows it. */
  static String dateOf(String text) throws BadValue {
    LocalDate date = parse(Texts.trim(text)).date();
    if (date == null) {
      throw new BadValue("is a time with no date");
    }
    return date.toString();
  }

  private static boolean isExtra(ValueType type, String text) {
    if (type.extras().contains(Extra.ZERO_DATE)) {
      return (type.kind() == Kind.TIME ? SPAN : ZERO).matcher(text).matches();
    }
    return type.extras().contains(Extra.INFINITY)
        && (type.kind() == Kind.TIME ? text.equals("24:00:00") : FAR.matcher(text).matches());
  }

  private static Parts parse(String text) throws BadValue {
    Matcher full = DATE_TIME.matcher(text);
    Matcher bare = TIME_ONLY.matcher(text);
    try {
      if (full.matches()) {
        int digits = Integer.parseInt(full.group("date").replace("-", ""));
        LocalDate date = LocalDate.of(digits / 10_000, digits / 100 % 100, digits % 100);
        ChronoField.YEAR_OF_ERA.checkValidValue(date.getYear());
        return new Parts(date, full.group("h") == null ? null : time(full), offset(full));
      }
      if (bare.matches()) {
        return new Parts(null, time(bare), offset(bare));
      }
      OffsetDateTime mail =
          MailDates.parse(text)
              .orElseThrow(
                  () ->
                      new BadValue(
                          "is not a date in ISO 8601, SQL or RFC 822 form; a <Format> in its Field can say how to read it"));
      ChronoField.YEAR_OF_ERA.checkValidValue(mail.getYear());
      return new Parts(mail.toLocalDate(), mail.toLocalTime(), mail.getOffset());
    } catch (DateTimeException e) {
      throw new BadValue("is not a date or time that exists");
    }
  }

  private static LocalTime time(Matcher found) {
    return LocalTime.of(
        Integer.parseInt(found.group("h")),
        Integer.parseInt(found.group("m")),
        Integer.parseInt(requireNonNullElse(found.group("s"), "0")),
        Integer.parseInt((requireNonNullElse(found.group("f"), "") + "000000000").substring(0, 9)));
  }

  private static @Nullable ZoneOffset offset(Matcher found) {
    String zone = found.group("z");
    if (zone == null) {
      return null;
    }
    return Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone);
  }

  private static LocalDateTime utc(LocalDateTime written, @Nullable ZoneOffset offset) {
    return offset == null ? written : written.minusSeconds(offset.getTotalSeconds());
  }

  private static LocalDateTime round(LocalDateTime exact, int scale) {
    long unit = unit(scale);
    int nanos = exact.get(ChronoField.NANO_OF_SECOND);
    return exact.plusNanos((nanos + unit / 2) / unit * unit - nanos);
  }

  private static long unit(int scale) {
    return scale < 0 || scale >= 9 ? 1 : Math.round(Math.pow(10, 9 - scale));
  }
}
