package rds.merge.apply;

import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import rds.database.RowsRefused;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowNumbers;

/**
 * Writes rows by way of a state that must not last, such as a NULL in place of a reference. That is
 * all or nothing, so it is done again without the rows that fail, until the others go through.
 */
final class InterimWrite {
  /** Each round loses one more layer of the rows that depend on a bad one. */
  private static final int ROUNDS = 25;

  private InterimWrite() {}

  /**
   * @param bisecting false to give up after one round
   * @param procedure writes what it can of the changes that it is given, and leaves the rest
   *     pending
   */
  static void run(
      List<PendingWrite> changes,
      RecordedWrites writes,
      boolean bisecting,
      Consumer<List<PendingWrite>> procedure) {
    List<BitSet> candidates =
        changes.stream().map(change -> RowNumbers.copy(change.pending)).toList();
    for (int round = 0; round < (bisecting ? ROUNDS : 1); round++) {
      List<PendingWrite> parts =
          IntStream.range(0, changes.size())
              .mapToObj(i -> changes.get(i).of(candidates.get(i)))
              .toList();
      long rows = Bisection.pending(parts);
      Runnable whole =
          () -> {
            procedure.accept(parts);
            if (Bisection.pending(parts) > 0) {
              throw new RowsRefused("some rows are left");
            }
          };
      if (writes.attempt(whole).isEmpty()) {
        IntStream.range(0, parts.size())
            .forEach(i -> changes.get(i).adopt(parts.get(i), candidates.get(i)));
        return;
      }
      long left = Bisection.pending(parts);
      if (left == 0 || left == rows) {
        return;
      }
      IntStream.range(0, parts.size()).forEach(i -> candidates.get(i).andNot(parts.get(i).pending));
    }
  }
}
