package rds.task.xml;

import java.util.Map;
import rds.Failure;

/**
 * Where an element starts in its task's text, counted from 1.
 *
 * @param children where the elements inside it start, by their names; no part of its identity
 */
public record Place(int line, int column, Map<String, Place> children) {
  /** Of every element of the task that {@code rds copy} makes, whose text its user never sees. */
  public static final Place COMMAND = new Place(0, 0);

  public Place(int line, int column) {
    this(line, column, Map.of());
  }

  /** Where this child starts, or this place if it has none. */
  public Place of(String child) {
    return children.getOrDefault(child, this);
  }

  public boolean isCommand() {
    return equals(COMMAND);
  }

  /** A failure that the task's author must mend here. */
  public Failure wrong(String message) {
    return isCommand()
        ? Failure.wrong(message)
        : new TaskMistake(line, column, this + ": " + message, null);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Place place && line == place.line && column == place.column;
  }

  @Override
  public int hashCode() {
    return 31 * line + column;
  }

  @Override
  public String toString() {
    return isCommand() ? "rds copy" : "Line " + line + ", column " + column;
  }
}
