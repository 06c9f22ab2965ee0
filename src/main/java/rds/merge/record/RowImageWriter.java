package rds.merge.record;

import java.util.function.Consumer;
import rds.value.Row;

/** Hands rows to a {@link Recorder} in batches. */
public final class RowImageWriter {
  private static final int BATCH_BYTES = 1 << 20;

  private RowImageWriter() {}

  /**
   * Records the rows that the source gives, of which each has the image's columns first, and counts
   * them.
   */
  public static long record(Recorder recorder, RowImage image, Consumer<Consumer<Row>> source) {
    int width = image.columns().size();
    Row batch = new Row();
    long[] rows = {0};
    source.accept(
        row -> {
          if (batch.packedLength() >= BATCH_BYTES) {
            recorder.record(image, batch, width);
            batch.clear();
          }
          rows[0]++;
          for (int i = 0; i < width; i++) {
            batch.add(row, i);
          }
        });
    if (batch.size() > 0) {
      recorder.record(image, batch, width);
    }
    return rows[0];
  }
}
