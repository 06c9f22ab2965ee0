package rds.site.tasks;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import rds.Failure;
import rds.Names;

/** When a request task runs by itself. */
public sealed interface Schedule {
  /** When it first falls due, if it is enabled now. */
  default Optional<Instant> first(Instant now) {
    return Optional.of(now);
  }

  /** When it falls due after a run. */
  default Optional<Instant> next(Instant started, Instant ended) {
    return first(ended);
  }

  String words();

  static Schedule every(String minutes) {
    if (!minutes.strip().matches("[0-9]{1,7}")) {
      throw Failure.wrong(
          "The interval \"%s\" is not a whole number of minutes. Write 0 for every minute."
              .formatted(minutes));
    }
    return new Every(Integer.parseInt(minutes.strip()));
  }

  static Schedule cron(String expression, String zone) {
    try {
      Cron cron = new Cron(expression.strip().replaceAll("\\s+", " "), ZoneId.of(zone.strip()));
      if (cron.first(Instant.now()).isEmpty()) {
        throw Failure.wrong("\"%s\" names a day that never comes.".formatted(expression));
      }
      return cron;
    } catch (DateTimeException e) {
      throw Failure.wrong(
          "There is no time zone \"%s\".%s"
              .formatted(zone, Names.hint(zone, ZoneId.getAvailableZoneIds())));
    } catch (IllegalArgumentException e) {
      throw Failure.wrong(
          ("\"%s\" is not a cron expression. Write minute, hour, day, month and weekday:"
                  + " \"30 6 * * 1-5\" is 06:30 on working days. Or write @hourly, @daily,"
                  + " @weekly, @monthly or @yearly.")
              .formatted(expression));
    }
  }

  /** Only when someone starts it. */
  record OnDemand() implements Schedule {
    @Override
    public Optional<Instant> first(Instant now) {
      return Optional.empty();
    }

    @Override
    public String words() {
      return "on demand";
    }
  }

  /** Whenever its source changes; every minute if the source cannot tell, or the task fails. */
  record Live() implements Schedule {

    @Override
    public Optional<Instant> next(Instant started, Instant ended) {
      return Optional.of(ended.plus(Duration.ofMinutes(1)));
    }

    @Override
    public String words() {
      return "live";
    }
  }

  /** From start to start. 0 is every minute. */
  record Every(int minutes) implements Schedule {

    @Override
    public Optional<Instant> next(Instant started, Instant ended) {
      Instant next = started.plus(Duration.ofMinutes(Math.max(minutes, 1)));
      return Optional.of(next.isBefore(ended) ? ended : next);
    }

    @Override
    public String words() {
      if (minutes > 0 && minutes % 60 == 0) {
        return minutes == 60 ? "every hour" : "every " + minutes / 60 + " hours";
      }
      return minutes <= 1 ? "every minute" : "every " + minutes + " minutes";
    }
  }

  /** A {@link CronExpression}, read on the clocks of one zone. */
  record Cron(String expression, ZoneId zone) implements Schedule {
    /**
     * When the clocks change, a task with set hours still runs once, as under Unix cron. One that
     * runs in every hour goes on through the hour that is repeated.
     */
    @Override
    public Optional<Instant> first(Instant now) {
      CronExpression times = CronExpression.parse(expression);
      ZoneOffset offset = zone.getRules().getOffset(now);
      Optional<LocalDateTime> next = times.after(LocalDateTime.ofInstant(now, offset));
      Optional<Instant> soon =
          next.map(time -> time.toInstant(offset)).filter(at -> at.isBefore(now.plusSeconds(3601)));
      if (soon.isPresent() && times.hour().values().cardinality() == 24) {
        return soon;
      }
      while (next.isPresent() && !inZone(next.get()).isAfter(now)) {
        next = times.after(next.get());
      }
      return next.map(this::inZone);
    }

    private Instant inZone(LocalDateTime time) {
      return time.atZone(zone).toInstant();
    }

    @Override
    public String words() {
      return CronWords.of(CronExpression.parse(expression)) + " (" + zone + ")";
    }
  }
}
