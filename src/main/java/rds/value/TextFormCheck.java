package rds.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HexFormat;

/** Recognises values that are already in their text form, without decoding them. */
final class TextFormCheck {
  private static final byte[] TRUE = {'t', 'r', 'u', 'e'};
  private static final byte[] FALSE = {'f', 'a', 'l', 's', 'e'};

  private static final byte[] BASE64 = new byte[256];

  static {
    byte[] letters =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".getBytes(UTF_8);
    Arrays.fill(BASE64, (byte) -1);
    for (byte i = 0; i < letters.length; i++) {
      BASE64[letters[i]] = i;
    }
  }

  private TextFormCheck() {}

  /** Padded, with no space, and with no stray bit before the padding. */
  static boolean base64(byte[] b, int from, int to) {
    if (to == from || (to - from) % 4 != 0) {
      return to == from;
    }
    int padding = b[to - 1] != '=' ? 0 : b[to - 2] != '=' ? 1 : 2;
    int seen = 0;
    for (int i = from; i < to - padding; i++) {
      seen |= BASE64[b[i] & 0xFF];
    }
    return seen >= 0 && BASE64[b[to - padding - 1] & 0xFF] % (1 << (2 * padding)) == 0;
  }

  static boolean truth(byte[] b, int from, int to) {
    byte[] word = to - from == TRUE.length ? TRUE : FALSE;
    return Arrays.equals(b, from, to, word, 0, word.length);
  }

  static boolean number(byte[] b, int from, int to, int wholeDigits, int scale) {
    int start = from < to && b[from] == '-' ? from + 1 : from;
    int point = digits(b, start, to);
    if (point == start || point - start > wholeDigits) {
      return false;
    }
    if (b[start] == '0' && (point > start + 1 || start > from)) {
      return false;
    }
    return point == to || fraction(b, point, to, scale);
  }

  static boolean date(byte[] b, int at) {
    int century = pair(b, at);
    int year = pair(b, at + 2);
    int month = pair(b, at + 5);
    int day = pair(b, at + 8);
    if (century < 10
        || year < 0
        || month < 1
        || month > 12
        || b[at + 4] != '-'
        || b[at + 7] != '-') {
      return false;
    }
    return day >= 1 && (day <= 28 || (month != 2 && day <= 30 + (month + month / 8) % 2));
  }

  static boolean time(byte[] b, int at, int to, int scale) {
    return to - at >= 8
        && Integer.compareUnsigned(pair(b, at), 24) < 0
        && b[at + 2] == ':'
        && Integer.compareUnsigned(pair(b, at + 3), 60) < 0
        && b[at + 5] == ':'
        && Integer.compareUnsigned(pair(b, at + 6), 60) < 0
        && (to - at == 8 || (fraction(b, at + 8, to, scale < 0 ? 9 : scale) && b[to - 1] != '0'));
  }

  static boolean timestamp(byte[] b, int from, int to, int scale) {
    return time(b, from + 11, to, scale) && b[from + 10] == 'T' && date(b, from);
  }

  static boolean uuid(byte[] b, int from, int to) {
    boolean plain = to - from == 36;
    for (int i = 0; plain && i < 36; i++) {
      int c = b[from + i];
      boolean dash = i == 8 || i == 13 || i == 18 || i == 23;
      plain = dash ? c == '-' : HexFormat.isHexDigit(c) && (c & 0x20) != 0;
    }
    return plain;
  }

  private static boolean fraction(byte[] b, int point, int to, int scale) {
    int length = to - point - 1;
    return b[point] == '.' && length >= 1 && length <= scale && digits(b, point + 1, to) == to;
  }

  private static int digits(byte[] b, int from, int to) {
    int i = from;
    while (i < to && b[i] >= '0' && b[i] <= '9') {
      i++;
    }
    return i;
  }

  private static int pair(byte[] b, int at) {
    int tens = b[at] - '0';
    int ones = b[at + 1] - '0';
    return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? tens * 10 + ones : -1;
  }
}
