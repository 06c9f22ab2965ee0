package rds.generator;

import java.util.List;
import java.util.Set;

/**
 * What a command told its user.
 *
 * @param changed the rows that it says it wrote or sent
 * @param growth the rows that it says it inserted, less those that it deleted
 * @param badRows each as its table, a space and its key
 * @param journalled the runs that it made and that changed rows, oldest first
 */
record RunResult(
    int exit, String error, long changed, long growth, Set<String> badRows, List<Long> journalled) {
  /** All but the runs' numbers, and the ids that new parents drew from a sequence. */
  List<Object> told() {
    return List.of(exit, error.replaceAll("_id=\\d+", "_id"), changed, growth, badRows);
  }

  boolean failed() {
    return exit == 1;
  }
}
