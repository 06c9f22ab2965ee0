package rds.merge.plan;

import java.util.BitSet;
import java.util.Optional;
import rds.spill.Spool;
import rds.value.Row;

/** The local rows for which rows were fetched, where a step did not fetch all of them. */
public interface RowScope {
  /** How many local rows that is. */
  long localRows();

  /** Their keys, one for each row; empty if the incoming rows are all that the source has. */
  Optional<Spool> keys();

  /** Whether the keys came from elsewhere, so that some may have no local row. */
  default boolean isListed() {
    return false;
  }

  /**
   * Whether the step could take more of the source's rows, which a step with {@code Only} cannot.
   */
  default boolean canWiden() {
    return true;
  }

  /** Called when earlier steps have been merged; false if they have made the scope out of date. */
  default boolean confirm() {
    return true;
  }

  /**
   * Present if the writes are decided already: the numbers of the incoming rows to insert. The
   * others only update, and the rows with the {@link #keys} are all to go.
   */
  default Optional<BitSet> plannedInserts() {
    return Optional.empty();
  }

  /** Told the key of each of those rows that the source lacks, if they are to stay. */
  void localOnly(Row key);
}
