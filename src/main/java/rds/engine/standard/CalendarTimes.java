package rds.engine.standard;

import static java.time.ZoneOffset.UTC;

import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Calendar;
import java.util.GregorianCalendar;
import org.jspecify.annotations.Nullable;
import rds.value.ValueType.Kind;

/**
 * Dates and times for a driver that does not know {@code java.time}. They go by a calendar that has
 * no daylight saving and no Julian years, so that each exists exactly once.
 */
final class CalendarTimes {
  private final Calendar calendar = GregorianCalendar.from(Instant.EPOCH.atZone(UTC));

  @Nullable Object get(ResultSet rows, int column, Kind kind) throws SQLException {
    Timestamp stored = rows.getTimestamp(column, calendar);
    if (stored == null) {
      return null;
    }
    OffsetDateTime moment = stored.toInstant().atOffset(UTC);
    return switch (kind) {
      case DATE -> moment.toLocalDate();
      case TIME -> moment.toLocalTime();
      case INSTANT -> moment;
      default -> moment.toLocalDateTime();
    };
  }

  void bind(PreparedStatement statement, int index, String text) throws SQLException {
    if (text.contains("T")) {
      Instant moment = LocalDateTime.parse(text.replace("Z", "")).toInstant(UTC);
      statement.setTimestamp(index, Timestamp.from(moment), calendar);
    } else if (text.contains(":")) {
      statement.setTime(index, new Time(LocalTime.parse(text).toNanoOfDay() / 1_000_000), calendar);
    } else {
      long millis = LocalDate.parse(text).atStartOfDay(UTC).toInstant().toEpochMilli();
      statement.setDate(index, new Date(millis), calendar);
    }
  }
}
