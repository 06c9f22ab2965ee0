package rds.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row's values as UTF-8 text in a single reusable buffer, so that a value can travel from
 * driver to driver without becoming an object. Whoever is handed a row copies what it keeps.
 *
 * <p>A batch is one long row that holds several rows of equal width, end to end.
 *
 * <p>Each value is a four-byte length and its bytes; negative lengths mark NULL and absent.
 */
public final class Row {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  // The lengths that stand for no value.
  public static final int NULL = -1;
  public static final int ABSENT = -2;

  private byte[] bytes = new byte[512];
  private int[] starts = new int[16];
  private int size;
  private int end;

  /** A row of these texts, in which null is NULL. */
  public static Row of(@Nullable String... values) {
    Row row = new Row();
    for (String value : values) {
      row.add(value);
    }
    return row;
  }

  public void clear() {
    size = 0;
    end = 0;
  }

  /** Drops the values from this index on. */
  public void truncate(int index) {
    if (index < size) {
      end = starts[index] - Integer.BYTES;
      size = index;
    }
  }

  public int size() {
    return size;
  }

  public void addNull() {
    open(NULL);
  }

  /** Adds a field that the source did not mention, which is not the same as NULL. */
  public void addAbsent() {
    open(ABSENT);
  }

  public void add(@Nullable String text) {
    if (text == null) {
      addNull();
    } else {
      byte[] utf8 = text.getBytes(UTF_8);
      add(utf8, 0, utf8.length);
    }
  }

  public void add(byte[] utf8, int from, int to) {
    int at = open(to - from);
    System.arraycopy(utf8, from, bytes, at, to - from);
  }

  public void add(ByteBuffer utf8, int from, int length) {
    int at = open(length);
    utf8.get(from, bytes, at, length);
  }

  public void add(char[] text, int from, int to) {
    int at = open(to - from) - from;
    int seen = 0;
    for (int i = from; i < to; i++) {
      seen |= text[i];
      bytes[at + i] = (byte) text[i];
    }
    if (seen >= 0x80) {
      truncate(size - 1);
      add(new String(text, from, to - from));
    }
  }

  /** Adds a value of another row as it is, NULL and absent included. */
  public void add(Row other, int index) {
    int length = other.length(index);
    int at = open(length);
    System.arraycopy(other.bytes, other.starts[index], bytes, at, Math.max(length, 0));
  }

  /** Adds so many of another row's first values, in one copy. */
  public void addFirst(Row other, int count) {
    if (count == 0) {
      return;
    }
    int length = other.to(count - 1);
    makeRoom(end + length, size + count);
    System.arraycopy(other.bytes, 0, bytes, end, length);
    for (int i = 0; i < count; i++) {
      starts[size + i] = end + other.starts[i];
    }
    size += count;
    end += length;
  }

  /** Adds a number's digits, with no String. */
  public void addNumber(long number) {
    int length = number < 0 ? 2 : 1;
    for (long rest = number / 10; rest != 0; rest /= 10) {
      length++;
    }
    int at = open(length) + length;
    bytes[at - length] = '-';
    long rest = number;
    do {
      bytes[--at] = (byte) ('0' + Math.abs(rest % 10));
      rest /= 10;
    } while (rest != 0);
  }

  /** Adds a value that the caller then writes into {@link #bytes}, and gives where it starts. */
  public int reserve(int length) {
    return open(length);
  }

  /** Makes the last two values one, so that a long value can arrive in pieces. */
  public void joinLast() {
    int first = length(size - 2);
    int second = length(size - 1);
    int start = starts[--size];
    System.arraycopy(bytes, start, bytes, start - Integer.BYTES, second);
    INT.set(bytes, starts[size - 1] - Integer.BYTES, first + second);
    end -= Integer.BYTES;
  }

  public boolean hasValue(int index) {
    return length(index) >= 0;
  }

  public boolean isAbsent(int index) {
    return length(index) == ABSENT;
  }

  /** The buffer that {@link #from} and {@link #to} point into. Adding a value may replace it. */
  public byte[] bytes() {
    return bytes;
  }

  public int from(int index) {
    return starts[index];
  }

  public int to(int index) {
    return starts[index] + Math.max(length(index), 0);
  }

  /** The value, or null if it is NULL or absent. */
  public @Nullable String text(int index) {
    return hasValue(index) ? new String(bytes, starts[index], length(index), UTF_8) : null;
  }

  public List<@Nullable String> texts() {
    List<@Nullable String> texts = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      texts.add(text(i));
    }
    return texts;
  }

  /** How many bytes at the start of {@link #bytes} hold the whole row. */
  public int packedLength() {
    return end;
  }

  /** Becomes the row whose packed bytes are the buffer's next {@code length}. */
  public void unpack(ByteBuffer packed, int length) {
    clear();
    if (length > bytes.length) {
      bytes = new byte[length + length / 8];
    }
    packed.get(bytes, 0, length);
    while (end < length) {
      open((int) INT.get(bytes, end));
    }
  }

  private int length(int index) {
    return (int) INT.get(bytes, starts[index] - Integer.BYTES);
  }

  private void makeRoom(int length, int values) {
    if (length > bytes.length) {
      bytes = Arrays.copyOf(bytes, length + Math.min(length, Math.max(1 << 20, length / 8)));
    }
    if (values > starts.length) {
      starts = Arrays.copyOf(starts, Math.max(values, 2 * starts.length));
    }
  }

  private int open(int length) {
    int start = end + Integer.BYTES;
    int stop = start + Math.max(length, 0);
    if (stop > bytes.length || size == starts.length) {
      makeRoom(stop, size + 1);
    }
    INT.set(bytes, end, length);
    starts[size++] = start;
    end = stop;
    return start;
  }
}
