package rds.engine.postgres;

import static rds.value.ByteSearch.digits;

import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;
import rds.value.ByteSearch;

/**
 * Turns the usual values of the usual types from their text form into COPY's binary one, which
 * spares the server the parsing. Whatever is unusual is left for the server to read as text.
 */
final class PostgresBinaryValues {
  /** Writes one value, without its length. Each needs at most 16 bytes more than its text. */
  interface Encoder {
    /** False if the value is unusual. The buffer may then hold a part of it. */
    boolean write(byte[] text, int from, int to, ByteBuffer out);
  }

  /** Stands for text that is not what it should be. */
  private static final long NONE = ByteSearch.NO_NUMBER;

  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
  private static final long MICROS_A_DAY = 86_400_000_000L;
  private static final byte[] TRUE = {'t', 'r', 'u', 'e'};
  private static final byte[] FALSE = {'f', 'a', 'l', 's', 'e'};
  private static final long[] TENS = new long[19];

  static {
    TENS[0] = 1;
    for (int i = 1; i < TENS.length; i++) {
      TENS[i] = 10 * TENS[i - 1];
    }
  }

  private PostgresBinaryValues() {}

  static @Nullable Encoder of(int oid) {
    return switch (oid) {
      case Oid.TEXT, Oid.VARCHAR, Oid.BPCHAR, Oid.JSON -> PostgresBinaryValues::text;
      case Oid.JSONB -> (b, from, to, out) -> text(b, from, to, out.put((byte) 1));
      case Oid.BOOL -> PostgresBinaryValues::truth;
      case Oid.INT2 -> (b, from, to, out) -> put(whole(b, from, to), Short.BYTES, out);
      case Oid.INT4 -> (b, from, to, out) -> put(whole(b, from, to), Integer.BYTES, out);
      case Oid.INT8 -> (b, from, to, out) -> put(whole(b, from, to), Long.BYTES, out);
      case Oid.FLOAT4 -> (b, from, to, out) -> floating(b, from, to, true, out);
      case Oid.FLOAT8 -> (b, from, to, out) -> floating(b, from, to, false, out);
      case Oid.NUMERIC -> PostgresBinaryValues::numeric;
      case Oid.DATE ->
          (b, from, to, out) -> to - from == 10 && put(day(b, from), Integer.BYTES, out);
      case Oid.TIME -> (b, from, to, out) -> put(time(b, from, to), Long.BYTES, out);
      case Oid.TIMESTAMP -> PostgresBinaryValues::timestamp;
      case Oid.TIMESTAMPTZ ->
          (b, from, to, out) -> to > from && b[to - 1] == 'Z' && timestamp(b, from, to - 1, out);
      case Oid.UUID -> PostgresBinaryValues::uuid;
      case Oid.BYTEA -> PostgresBinaryValues::bytes;
      default -> null;
    };
  }

  private static boolean text(byte[] b, int from, int to, ByteBuffer out) {
    out.put(b, from, to - from);
    return true;
  }

  private static boolean bytes(byte[] b, int from, int to, ByteBuffer out) {
    out.put(Base64.getDecoder().decode(ByteBuffer.wrap(b, from, to - from)));
    return true;
  }

  private static boolean truth(byte[] b, int from, int to, ByteBuffer out) {
    byte[] word = to - from == TRUE.length ? TRUE : FALSE;
    out.put((byte) (to - from == TRUE.length ? 1 : 0));
    return Arrays.equals(b, from, to, word, 0, word.length);
  }

  private static boolean uuid(byte[] b, int from, int to, ByteBuffer out) {
    for (int i = 0; i < 36 && to - from == 36; i += 2) {
      if ((i == 8 || i == 13 || i == 18 || i == 23) && b[from + i++] != '-') {
        return false;
      }
      int high = b[from + i];
      int low = b[from + i + 1];
      if (!HexFormat.isHexDigit(high) || !HexFormat.isHexDigit(low)) {
        return false;
      }
      out.put((byte) ((HexFormat.fromHexDigit(high) << 4) | HexFormat.fromHexDigit(low)));
    }
    return to - from == 36;
  }

  /** Whether the number is one, and fits in so many bytes. */
  private static boolean put(long number, int bytes, ByteBuffer out) {
    if (bytes == Long.BYTES) {
      out.putLong(number);
      return number != NONE;
    } else if (bytes == Integer.BYTES) {
      out.putInt((int) number);
      return number == (int) number;
    }
    out.putShort((short) number);
    return number == (short) number;
  }

  private static long whole(byte[] b, int from, int to) {
    // NONE is its own negative.
    return from < to && b[from] == '-' ? -digits(b, from + 1, to) : digits(b, from, to);
  }

  private static int point(byte[] b, int from, int to) {
    int at = from;
    while (at < to && b[at] != '.') {
      at++;
    }
    return at;
  }

  /** With few digits, both sides of the division are exact, and so its one rounding is right. */
  private static boolean floating(byte[] b, int from, int to, boolean single, ByteBuffer out) {
    int start = from < to && b[from] == '-' ? from + 1 : from;
    int point = point(b, start, to);
    int scale = Math.max(to - point - 1, 0);
    long whole = digits(b, start, point);
    long fraction = point == to ? 0 : digits(b, point + 1, to);
    if (whole == NONE || fraction == NONE || point - start + scale > (single ? 7 : 15)) {
      return false;
    }
    long all = whole * TENS[scale] + fraction;
    int sign = start > from ? -1 : 1;
    if (single) {
      out.putFloat((float) all / (float) TENS[scale] * sign);
    } else {
      out.putDouble((double) all / (double) TENS[scale] * sign);
    }
    return true;
  }

  /** Groups of four digits, counted from the point. The server drops the zeros at either end. */
  private static boolean numeric(byte[] b, int from, int to, ByteBuffer out) {
    int start = from < to && b[from] == '-' ? from + 1 : from;
    int point = point(b, start, to);
    if (point == start || point == to - 1 || to - start > 1000) {
      return false;
    }
    int scale = Math.max(to - point - 1, 0);
    int before = (point - start + 3) / 4;
    out.putShort((short) (before + (scale + 3) / 4)).putShort((short) (before - 1));
    out.putShort((short) (start > from ? 0x4000 : 0)).putShort((short) scale);
    boolean plain = true;
    for (int at = point - 4 * before; at < point; at += 4) {
      plain &= put(digits(b, Math.max(at, start), at + 4), Short.BYTES, out);
    }
    for (int at = point + 1; at < to; at += 4) {
      int end = Math.min(at + 4, to);
      long group = digits(b, at, end);
      plain &= group != NONE && put(group * TENS[at + 4 - end], Short.BYTES, out);
    }
    return plain;
  }

  private static boolean timestamp(byte[] b, int from, int to, ByteBuffer out) {
    if (to - from < 19 || b[from + 10] != 'T') {
      return false;
    }
    long day = day(b, from);
    long time = time(b, from + 11, to);
    out.putLong(day * MICROS_A_DAY + time);
    return day != NONE && time != NONE;
  }

  /** Days since the year 2000, of the ten characters here. */
  private static long day(byte[] b, int at) {
    long year = digits(b, at, at + 4);
    long month = digits(b, at + 5, at + 7);
    long day = digits(b, at + 8, at + 10);
    boolean plain =
        b[at + 4] == '-' && b[at + 7] == '-' && year >= 1 && month >= 1 && month <= 12 && day >= 1;
    return plain && day <= Month.of((int) month).length(Year.isLeap(year))
        ? LocalDate.of((int) year, (int) month, (int) day).toEpochDay() - EPOCH_DAY
        : NONE;
  }

  /** Microseconds since midnight. */
  private static long time(byte[] b, int from, int to) {
    if (to - from < 8 || to - from > 15 || b[from + 2] != ':' || b[from + 5] != ':') {
      return NONE;
    }
    long hour = digits(b, from, from + 2);
    long minute = digits(b, from + 3, from + 5);
    long second = digits(b, from + 6, from + 8);
    long fraction = to - from == 8 ? 0 : b[from + 8] == '.' ? digits(b, from + 9, to) : NONE;
    if ((hour | minute | second | fraction) < 0 || hour > 23 || minute > 59 || second > 59) {
      return NONE;
    }
    return ((hour * 60 + minute) * 60 + second) * 1_000_000 + fraction * TENS[15 - (to - from)];
  }
}
