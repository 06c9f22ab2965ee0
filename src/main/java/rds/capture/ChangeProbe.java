package rds.capture;

import java.time.Duration;
import java.util.function.Function;
import rds.database.Session;

/**
 * A reading that stays as it is until something changes.
 *
 * @param subject equal for probes that read the same thing in one database
 * @param pause between two readings
 */
public record ChangeProbe(
    String subject, Duration pause, Function<Session, String> reading, String unchanged) {}
