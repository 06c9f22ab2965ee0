package rds.task.xml;

import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;

/** A mistake in task XML, with the place for an editor to mark. */
public final class TaskMistake extends Failure {
  private static final long serialVersionUID = 1;

  private final int line;
  private final int column;

  TaskMistake(int line, int column, String message, @Nullable Cure cure) {
    super(Kind.WRONG, message, null, cure);
    this.line = line;
    this.column = column;
  }

  @Override
  public Failure curedBy(Cure cure) {
    return new TaskMistake(line, column, getMessage() + " " + cure.command(), cure);
  }

  public int line() {
    return line;
  }

  public int column() {
    return column;
  }
}
