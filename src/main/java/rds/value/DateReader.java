package rds.value;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads dates and times by a pattern of {@link DateTimeFormatter}. */
final class DateReader implements FormatReader {
  private static final ZonedDateTime SAMPLE =
      ZonedDateTime.of(2021, 11, 23, 16, 45, 56, 0, ZoneOffset.UTC);

  /** A word that is no part of a region's id, nor the start of an offset such as GMT+1. */
  private static final Pattern ABBREVIATION =
      Pattern.compile("(?<![\\p{L}/_])[A-Za-z]{2,4}(?![\\p{L}/_+-])");

  private final DateTimeFormatter formatter;
  private final boolean namesZone;
  private final String mismatch;

  DateReader(String pattern, Locale locale, boolean namesZone) throws BadValue {
    this.namesZone = namesZone;
    try {
      formatter =
          new DateTimeFormatterBuilder()
              .parseCaseInsensitive()
              .appendPattern(pattern.replaceAll("\\h", " "))
              .parseDefaulting(ChronoField.ERA, 1)
              .toFormatter(locale)
              .withResolverStyle(ResolverStyle.STRICT);
      String example = formatter.format(SAMPLE.withZoneSameLocal(ZoneId.of("UTC")));
      mismatch = "is no date that fits its <Format>, as \"%s\" would".formatted(example);
      if (isWhole(formatter.parse(example))) {
        return;
      }
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new BadValue(
          "is no date pattern (%s). Put letters that stand for themselves in 'quotes'"
              .formatted(e.getMessage()));
    }
    throw new BadValue(
        "gives no whole date or time. Write yyyy for the year, MM the month, dd the day, HH the"
            + " hour (or hh, with a for AM and PM), mm the minute and ss the second");
  }

  /** A pattern such as yyyy-mm-dd or hh:mm parses, but leaves parts that would be dropped. */
  private static boolean isWhole(TemporalAccessor parts) {
    LocalDate date = parts.query(TemporalQueries.localDate());
    LocalTime time = parts.query(TemporalQueries.localTime());
    boolean partOfDate =
        Stream.of(ChronoField.YEAR, ChronoField.MONTH_OF_YEAR, ChronoField.DAY_OF_MONTH)
            .anyMatch(parts::isSupported);
    boolean partOfTime =
        Stream.of(ChronoField.values())
            .anyMatch(field -> field.isTimeBased() && parts.isSupported(field));
    return (date != null || time != null)
        && partOfDate == (date != null)
        && partOfTime == (time != null);
  }

  @Override
  public String read(String text) throws BadValue {
    try {
      String spaced = text.replaceAll("\\h", " ");
      TemporalAccessor parts = formatter.parse(namesZone ? withOffset(spaced) : spaced);
      LocalDate date = parts.query(TemporalQueries.localDate());
      LocalTime time = parts.query(TemporalQueries.localTime());
      ZoneId zone = parts.query(TemporalQueries.zone());
      if (time == null) {
        return LocalDate.from(parts).toString();
      }
      if (date == null) {
        return DateTimeFormatter.ISO_LOCAL_TIME.format(time) + (zone == null ? "" : fixed(zone));
      }
      if (zone == null) {
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(parts);
      }
      ZonedDateTime moment = ZonedDateTime.from(parts);
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
          namesZone ? named(moment, spaced) : moment);
    } catch (DateTimeException e) {
      throw new BadValue(mismatch);
    }
  }

  /** The text with the offset that its zone's abbreviation stands for. */
  private static String withOffset(String text) {
    for (Matcher word = ABBREVIATION.matcher(text); word.find(); ) {
      Optional<ZoneOffset> offset = Zones.offset(word.group());
      if (offset.isPresent()) {
        return text.substring(0, word.start()) + offset.get() + text.substring(word.end());
      }
    }
    return text;
  }

  private static ZoneOffset fixed(ZoneId zone) throws BadValue {
    if (zone.normalized() instanceof ZoneOffset offset) {
      return offset;
    }
    throw Zones.unknown();
  }

  /** The moment, if the text gives an offset, a region's id, or that time of year's full name. */
  private ZonedDateTime named(ZonedDateTime moment, String text) throws BadValue {
    if (moment.getZone() instanceof ZoneOffset) {
      return moment;
    }
    String lower = text.toLowerCase(Locale.ROOT);
    return Stream.of(moment, moment.withLaterOffsetAtOverlap())
        .filter(each -> fullNames(each).anyMatch(lower::contains))
        .findFirst()
        .orElseThrow(Zones::unknown);
  }

  private Stream<String> fullNames(ZonedDateTime moment) {
    return Stream.of("VV", "zzzz", "vvvv")
        .map(name -> DateTimeFormatter.ofPattern(name, formatter.getLocale()).format(moment))
        .map(name -> name.toLowerCase(Locale.ROOT));
  }
}
