package rds.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Searches text eight bytes at a time. Both sender and receiver search every value for escapes. */
public final class ByteSearch {
  public static final long NO_NUMBER = Long.MIN_VALUE;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long TOPS = 0x8080808080808080L;

  private ByteSearch() {}

  /**
   * The first byte that is less than {@code floor}, or is {@code a} or {@code b}; else {@code to}.
   */
  public static int find(byte[] text, int from, int to, int floor, int a, int b) {
    int at = from;
    for (; at < to && at + Long.BYTES <= text.length; at += Long.BYTES) {
      long word = (long) WORD.get(text, at);
      long found = below(word, floor) | below(word ^ (a * ONES), 1) | below(word ^ (b * ONES), 1);
      if (found != 0) {
        return Math.min(to, at + Long.numberOfTrailingZeros(found) / Byte.SIZE);
      }
    }
    while (at < to && (text[at] & 0xFF) >= floor && text[at] != a && text[at] != b) {
      at++;
    }
    return Math.min(at, to);
  }

  /** Whether it is all printable ASCII, with none of the characters that XML escapes. */
  public static boolean isPlainXml(byte[] text, int from, int to) {
    for (int at = from; at < to; at += Long.BYTES) {
      if (at + Long.BYTES > text.length) {
        return isPlainXml(Arrays.copyOfRange(text, at, at + Long.BYTES), 0, to - at);
      }
      long word = (long) WORD.get(text, at);
      // '<' and '>' differ only in the bit of value 2. With that bit set, one test finds both.
      long found =
          (word & TOPS)
              | below(word, ' ')
              | below(word ^ ('&' * ONES), 1)
              | below((word | (2 * ONES)) ^ ('>' * ONES), 1);
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE >= to;
      }
    }
    return true;
  }

  /** The number that these digits spell; {@link #NO_NUMBER} for other text, or past 63 bits. */
  public static long digits(byte[] text, int from, int to) {
    long number = 0;
    int wrong = 0;
    for (int i = from; i < to; i++) {
      int digit = text[i] - '0';
      wrong |= digit | (9 - digit);
      number = number * 10 + digit;
    }
    return wrong < 0 || number < 0 || to <= from || to - from > 19 ? NO_NUMBER : number;
  }

  /** Whether it is well-formed UTF-8. */
  public static boolean isUtf8(byte[] text, int from, int to) {
    int at = from;
    while ((at = nonAscii(text, at, to)) < to) {
      int first = text[at] & 0xFF;
      int length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
      if (first < 0xC2 || first > 0xF4 || length > to - at) {
        return false;
      }
      int character = first & (0x7F >> length);
      for (int end = at + length; ++at < end; character = (character << 6) | (text[at] & 0x3F)) {
        if ((text[at] & 0xC0) != 0x80) {
          return false;
        }
      }
      boolean overlong = character < (length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000);
      boolean surrogate = character >= 0xD800 && character <= 0xDFFF;
      if (overlong || surrogate || character > Character.MAX_CODE_POINT) {
        return false;
      }
    }
    return true;
  }

  /** The first byte that is not ASCII; else {@code to} or more. */
  private static int nonAscii(byte[] text, int from, int to) {
    int at = from;
    for (; at < to && at + Long.BYTES <= text.length; at += Long.BYTES) {
      long found = (long) WORD.get(text, at) & TOPS;
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    while (at < to && text[at] >= 0) {
      at++;
    }
    return at;
  }

  /** Sets the top bit of the first byte that is below the floor, and perhaps of later ones. */
  private static long below(long word, int floor) {
    return (word - floor * ONES) & ~word & TOPS;
  }
}
