package rds.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import rds.value.ValueType.Extra;
import rds.value.ValueType.Kind;

/** The text forms of numbers and booleans. */
final class Numbers {
  /** Parsing is quadratic in digits, and an exponent can ask for a billion of them. */
  static final int MAX_DIGITS = 20_000;

  private Numbers() {}

  /** How many digits always fit in an integer of this many bits. */
  static int safeDigits(int bits) {
    return bits == 0 ? MAX_DIGITS : (bits - 1) * 3 / 10;
  }

  static String truth(String text) throws BadValue {
    return switch (Texts.trim(text).toLowerCase(Locale.ROOT)) {
      case "true", "t", "1", "yes", "y", "on" -> "true";
      case "false", "f", "0", "no", "n", "off" -> "false";
      default -> throw new BadValue("is not true or false");
    };
  }

  static String integer(ValueType type, String text) throws BadValue {
    BigInteger value;
    try {
      value = parse(text).toBigIntegerExact();
    } catch (ArithmeticException e) {
      throw new BadValue("is not a whole number");
    }
    boolean unsigned = type.kind() == Kind.UNSIGNED;
    if ((unsigned && value.signum() < 0)
        || (type.size() > 0 && value.bitLength() > type.size() - (unsigned ? 0 : 1))) {
      throw new BadValue(
          "is out of range for %s integer of %d bits"
              .formatted(unsigned ? "an unsigned" : "an", type.size()));
    }
    return value.toString();
  }

  static String decimal(ValueType type, String text) throws BadValue {
    String special = special(type, text);
    if (special != null) {
      return special;
    }
    BigDecimal value = rounded(type, parse(text));
    if (value.signum() != 0 && value.precision() - value.scale() > type.wholeDigits()) {
      throw new BadValue(
          "is too large: the column holds %d digits before the point"
              .formatted(type.wholeDigits()));
    }
    if (type.kind() == Kind.NUMERIC && !isLong(value) && !ValueType.fitsDouble(value)) {
      throw new BadValue(ValueType.TOO_LONG_FOR_SQLITE);
    }
    return value.toPlainString();
  }

  static String floating(ValueType type, String text) throws BadValue {
    String special = special(type, text);
    if (special != null) {
      return special;
    }
    BigDecimal value = rounded(type, parse(text));
    if (!survives(value, type.kind() == Kind.FLOAT ? value.floatValue() : value.doubleValue())) {
      throw new BadValue("has more digits than this floating-point column keeps");
    }
    return value.signum() == 0 && text.contains("-0") ? "-0.0" : value.toString();
  }

  /** XML Schema's word for an infinity or NaN, if the text is any engine's word for one. */
  static @Nullable String special(String text) {
    return switch (Texts.trim(text).toLowerCase(Locale.ROOT)) {
      case "nan" -> "NaN";
      case "inf", "+inf", "infinity", "+infinity" -> "INF";
      case "-inf", "-infinity" -> "-INF";
      default -> null;
    };
  }

  private static @Nullable String special(ValueType type, String text) throws BadValue {
    String word = special(text);
    if (word != null && !type.extras().contains(word.equals("NaN") ? Extra.NAN : Extra.INFINITY)) {
      throw new BadValue("is not a number that this database can hold");
    }
    return word;
  }

  static BigDecimal parse(String text) throws BadValue {
    String digits = Texts.trim(text);
    if (digits.equalsIgnoreCase("true") || digits.equalsIgnoreCase("false")) {
      return digits.length() == 4 ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    try {
      if (digits.length() <= MAX_DIGITS) {
        BigDecimal value = new BigDecimal(digits);
        if (Math.abs((long) value.scale()) <= MAX_DIGITS) {
          return value;
        }
      }
      throw new BadValue("has more than %,d digits".formatted(MAX_DIGITS));
    } catch (NumberFormatException e) {
      throw new BadValue(
          "is not a number; a <Format> or <NullIf> in its Field can say how to read it");
    }
  }

  private static BigDecimal rounded(ValueType type, BigDecimal value) {
    return type.scale() >= 0 && value.scale() > type.scale()
        ? value.setScale(type.scale(), RoundingMode.HALF_UP)
        : value;
  }

  private static boolean isLong(BigDecimal value) {
    return value.stripTrailingZeros().scale() <= 0 && value.toBigInteger().bitLength() < Long.SIZE;
  }

  /** Whether the binary number still shows every digit that was written. */
  private static boolean survives(BigDecimal written, double stored) {
    return Double.isFinite(stored)
        && new BigDecimal(stored)
                .subtract(written)
                .abs()
                .compareTo(written.stripTrailingZeros().ulp())
            < 0;
  }
}
