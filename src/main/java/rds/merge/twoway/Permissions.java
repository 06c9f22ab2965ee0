package rds.merge.twoway;

import java.util.function.Predicate;
import rds.task.WriteBack;

/**
 * What a step may send: what its task asks for, and its source allows.
 *
 * @param inserted the source's columns, by name, that a new row may fill
 * @param updated those that an edit may change
 */
public record Permissions(
    boolean insert, boolean delete, Predicate<String> inserted, Predicate<String> updated) {

  /** For a run that does not ask the source, and so sends nothing. */
  public static Permissions assumed(WriteBack asked) {
    return new Permissions(
        asked.insert(), asked.delete(), any -> asked.insert(), any -> asked.update());
  }
}
