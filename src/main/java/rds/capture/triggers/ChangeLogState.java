package rds.capture.triggers;

import java.util.List;
import rds.capture.Obstacle;

/** Whether a table's change log can be relied on just now. */
public sealed interface ChangeLogState {
  /**
   * It can.
   *
   * @param storage differs once rows may have changed with no entry, as by a restore
   * @param expressions SQL that the database adds to each reading of the table: the policies that
   *     apply to this login, and columns that are computed when read
   */
  record Working(ChangeLog log, String storage, List<String> expressions)
      implements ChangeLogState {}

  /**
   * It cannot.
   *
   * @param outOfDate whether tracking the table again is the cure
   */
  record Broken(Obstacle obstacle, boolean outOfDate) implements ChangeLogState {}

  static ChangeLogState blocked(Obstacle obstacle) {
    return new Broken(obstacle, false);
  }

  static ChangeLogState outOfDate(ChangeLog log) {
    String why =
        "a tracked table or its triggers were changed. Its admin can run: rds track TABLE.";
    return new Broken(new Obstacle(why, "That table is %s.".formatted(log.table())), true);
  }
}
