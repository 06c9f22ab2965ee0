package rds.merge.record;

import rds.database.Session;
import rds.value.Row;

/**
 * Hears of the rows that one transaction changes, and commits it. Calls come from one thread at a
 * time.
 */
public interface Recorder {
  /** Records nothing, and costs nothing. */
  Recorder NONE = new Recorder() {};

  /** Starts, or starts again, in the transaction's DDL phase. */
  default void begin(Session session) {}

  /** Says that the rows which follow are changed after all earlier ones. */
  default void nextMerge() {}

  /** Says that a statement has run whose changes are not known. */
  default void ranSql() {}

  /** Takes rows that lie end to end. Each has the image's columns first, and may have more. */
  default void record(RowImage image, Row values, int width) {}

  /** A point to which {@link #rollBack} can return. */
  default int mark() {
    return 0;
  }

  default void rollBack(int mark) {}

  default void commit(Session session) {
    session.commit();
  }
}
