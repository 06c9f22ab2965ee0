package rds.merge.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Rows as bytes. Users' databases keep these, so it is a format: each row is its count of values,
 * and each value its length and its UTF-8. A count or length is stored plus one, in groups of seven
 * bits from the lowest, and 0 stands for no row or for NULL.
 */
public final class PackedValues {
  private byte[] bytes = new byte[128];
  private int size;

  public static byte[] of(@Nullable RowValues row) {
    return new PackedValues().add(row).toBytes();
  }

  public PackedValues add(@Nullable RowValues row) {
    number(row == null ? 0 : row.size() + 1);
    for (int i = 0; row != null && i < row.size(); i++) {
      String text = row.get(i);
      if (text == null) {
        number(0);
      } else {
        byte[] utf8 = text.getBytes(UTF_8);
        number(utf8.length + 1);
        makeRoom(utf8.length);
        System.arraycopy(utf8, 0, bytes, size, utf8.length);
        size += utf8.length;
      }
    }
    return this;
  }

  public int size() {
    return size;
  }

  public byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  /** The first row of these bytes, if there are any. */
  public static @Nullable RowValues first(byte @Nullable [] bytes) {
    return bytes == null ? null : next(ByteBuffer.wrap(bytes));
  }

  public static @Nullable RowValues next(ByteBuffer in) {
    int count = number(in) - 1;
    return count < 0 ? null : RowValues.of(count, i -> text(in));
  }

  private static @Nullable String text(ByteBuffer in) {
    int length = number(in) - 1;
    if (length < 0) {
      return null;
    }
    byte[] utf8 = new byte[length];
    in.get(utf8);
    return new String(utf8, UTF_8);
  }

  private static int number(ByteBuffer in) {
    int number = 0;
    for (int shift = 0; ; shift += 7) {
      byte group = in.get();
      number |= (group & 0x7F) << shift;
      if (group >= 0) {
        return number;
      }
    }
  }

  private void number(int number) {
    makeRoom(5);
    int rest = number;
    for (; rest > 0x7F; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  private void makeRoom(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }
}
