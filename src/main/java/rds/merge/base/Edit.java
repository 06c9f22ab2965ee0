package rds.merge.base;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A change to one row. An insert has no {@code before}, and a deletion no {@code after}. */
public record Edit(@Nullable RowValues before, @Nullable RowValues after) {
  /** Whichever version there is, for its key. */
  public RowValues row() {
    return after == null ? requireNonNull(before) : after;
  }

  public Edit reversed() {
    return new Edit(after, before);
  }

  public PackedValues addTo(PackedValues out) {
    return out.add(before).add(after);
  }

  public static Edit next(ByteBuffer in) {
    return new Edit(PackedValues.next(in), PackedValues.next(in));
  }
}
