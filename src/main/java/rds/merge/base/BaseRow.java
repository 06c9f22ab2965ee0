package rds.merge.base;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the base knows of one row. Its two versions are the same, unless the local table has not
 * taken what the source last sent.
 *
 * @param source the row as the source was last known to have it
 * @param ancestor the row as both sides last agreed on it
 */
public record BaseRow(@Nullable RowValues source, @Nullable RowValues ancestor) {
  public static final BaseRow NONE = new BaseRow(null, null);

  public static BaseRow agreed(@Nullable RowValues row) {
    return new BaseRow(row, row);
  }

  /** Whichever version there is, for its key. */
  public RowValues row() {
    return source == null ? requireNonNull(ancestor) : source;
  }

  BaseRow map(UnaryOperator<RowValues> change) {
    return new BaseRow(
        source == null ? null : change.apply(source),
        ancestor == null ? null : change.apply(ancestor));
  }

  public byte[] toBytes() {
    PackedValues out = new PackedValues().add(source);
    return (Objects.equals(source, ancestor) ? out : out.add(ancestor)).toBytes();
  }

  public static BaseRow read(byte @Nullable [] bytes) {
    if (bytes == null) {
      return NONE;
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    RowValues source = PackedValues.next(in);
    return new BaseRow(source, in.hasRemaining() ? PackedValues.next(in) : source);
  }
}
