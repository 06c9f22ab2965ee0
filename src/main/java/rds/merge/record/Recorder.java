package rds.merge.record;

import java.util.function.Consumer;
import rds.database.Session;
import rds.value.Row;

/**
 * Is told of the rows that one transaction changes, and commits it. Calls come from one thread at a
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

  /** Records in batches the rows that the source gives, and counts them. */
  default long recordAll(RowImage image, Consumer<Consumer<Row>> source) {
    int batchBytes = 1 << 20;
    int width = image.columns().size();
    Row batch = new Row();
    long[] rows = {0};
    source.accept(
        row -> {
          if (batch.packedLength() >= batchBytes) {
            record(image, batch, width);
            batch.clear();
          }
          rows[0]++;
          for (int i = 0; i < width; i++) {
            batch.add(row, i);
          }
        });
    if (batch.size() > 0) {
      record(image, batch, width);
    }
    return rows[0];
  }

  /** A point to which {@link #rollBack} can return. */
  default int mark() {
    return 0;
  }

  default void rollBack(int mark) {}

  default void commit(Session session) {
    session.commit();
  }
}
