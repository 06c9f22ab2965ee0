package rds.task;

import java.util.List;
import rds.task.xml.Place;

/**
 * A responder's {@code SyncDatabase}, which becomes a {@link ServeStep} for each table.
 *
 * @param tables what it says of single tables, each under its name as the alias. Their fields stand
 *     beside the other columns, not in their place.
 * @param tracks whether each table that is tracked follows its changes
 */
public record ServeDatabase(
    TablePatterns patterns, List<ServeStep> tables, boolean tracks, Writable writable, Place place)
    implements ResponseTask.Step {
  /** Patterns for the tables that take each kind of write. */
  public record Writable(List<String> insert, List<String> update, List<String> delete) {
    public static final Writable NONE = new Writable(List.of(), List.of(), List.of());
  }
}
