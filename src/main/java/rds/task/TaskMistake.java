package rds.task;

import rds.Cure;
import rds.Failure;

/** A mistake in task XML, with the place for an editor to mark. */
public final class TaskMistake extends Failure {
  private static final long serialVersionUID = 1;

  private final transient Place place;

  TaskMistake(Place place, String message) {
    super(Kind.WRONG, place + ": " + message, null);
    this.place = place;
  }

  private TaskMistake(Place place, String message, Cure cure) {
    super(Kind.WRONG, message, null, cure);
    this.place = place;
  }

  @Override
  public Failure curedBy(Cure cure) {
    return new TaskMistake(place, getMessage() + " " + cure.command(), cure);
  }

  public Place place() {
    return place;
  }
}
