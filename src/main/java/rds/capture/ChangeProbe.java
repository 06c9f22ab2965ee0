package rds.capture;

import java.time.Duration;
import java.util.function.Function;
import rds.database.Session;

/**
 * A value to poll, which equals {@code unchanged} until the rows change.
 *
 * @param subject equal for probes that read the same thing in one database
 * @param pause between two readings
 */
public record ChangeProbe(
    String subject, Duration pause, Function<Session, String> reading, String unchanged) {
  /** The pause for a reading that costs next to nothing. */
  public static final Duration BRIEF = Duration.ofMillis(5);
}
