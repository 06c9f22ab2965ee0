package rds.track;

import java.util.List;

/** Whether a table's change log can be relied on just now. */
sealed interface LogState {
  /**
   * It can.
   *
   * @param storage differs once rows may have changed with no entry, as by a restore
   * @param expressions SQL that the database adds to each reading of the table: the policies that
   *     apply to this login, and columns that are computed when read
   */
  record Working(Log log, String storage, List<String> expressions) implements LogState {}

  /**
   * It cannot.
   *
   * @param outOfDate whether tracking the table again is the cure
   */
  record Broken(Obstacle obstacle, boolean outOfDate) implements LogState {}

  static LogState blocked(Obstacle obstacle) {
    return new Broken(obstacle, false);
  }

  static LogState outOfDate(Log log) {
    String why =
        "a tracked table or its triggers were changed. Its admin can run: rds track TABLE.";
    return new Broken(new Obstacle(why, "That table is %s.".formatted(log.table())), true);
  }
}
