package rds.database.schema;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A trigger or rule of the application's. RDS's own are never listed.
 *
 * @param label how a message names it, as in "the trigger touch"
 * @param always whether it fires even while the session has switched triggers off
 * @param body its statements, with those of the routines that it calls; null if they are not known
 */
public record Trigger(String label, Set<Event> events, boolean always, @Nullable String body) {
  /** A kind of write. */
  public enum Event {
    INSERT,
    UPDATE,
    DELETE
  }

  public static String label(String name) {
    return "the trigger " + name;
  }
}
