package rds.value;

import java.math.BigInteger;
import java.util.Optional;
import rds.value.ValueType.Kind;

/** Finds the type that holds every value of a column, and every value that is coming to it. */
public final class Widening {
  /** The most digits of a second that every engine keeps. */
  private static final int MICROSECONDS = 6;

  private Widening() {}

  /** Empty if the column is wide enough, or is of another family, which is its owner's choice. */
  public static Optional<ValueType> of(ValueType column, ValueType incoming) {
    return switch (column.kind()) {
      case TEXT, CHAR ->
          switch (incoming.kind()) {
            case TEXT, CHAR, LONG_TEXT -> longer(Kind.TEXT, column, incoming);
            default -> Optional.empty();
          };
      case BINARY -> incoming.isBinary() ? longer(Kind.BINARY, column, incoming) : Optional.empty();
      case INTEGER, UNSIGNED, DECIMAL, NUMERIC ->
          switch (incoming.kind()) {
            case INTEGER, UNSIGNED ->
                isInteger(column) ? integer(column, incoming) : decimal(column, incoming);
            case DECIMAL, NUMERIC -> decimal(column, incoming);
            case FLOAT, DOUBLE -> decimal(column, ValueType.of(Kind.DECIMAL));
            default -> Optional.empty();
          };
      case FLOAT -> when(incoming.kind() == Kind.DOUBLE, incoming);
      case DATE -> when(isTimestamp(incoming), incoming);
      case TIME -> incoming.kind() == Kind.TIME ? finer(column, incoming) : Optional.empty();
      case TIMESTAMP, INSTANT -> isTimestamp(incoming) ? finer(column, incoming) : Optional.empty();
      default -> Optional.empty();
    };
  }

  private static Optional<ValueType> longer(Kind kind, ValueType column, ValueType incoming) {
    return when(
        column.size() > 0 && (incoming.size() == 0 || incoming.size() > column.size()),
        ValueType.of(kind, incoming.size(), ValueType.ANY_SCALE));
  }

  private static Optional<ValueType> finer(ValueType column, ValueType incoming) {
    return when(
        seconds(incoming) > seconds(column), ValueType.of(column.kind(), 0, seconds(incoming)));
  }

  private static Optional<ValueType> integer(ValueType column, ValueType incoming) {
    boolean signed = column.kind() == Kind.INTEGER || incoming.kind() == Kind.INTEGER;
    int magnitude = Math.max(magnitude(column), magnitude(incoming));
    return when(
        magnitude > magnitude(column) || (signed && column.kind() == Kind.UNSIGNED),
        signed
            ? ValueType.of(Kind.INTEGER, magnitude + 1, ValueType.ANY_SCALE)
            : ValueType.of(Kind.UNSIGNED, magnitude, ValueType.ANY_SCALE));
  }

  private static Optional<ValueType> decimal(ValueType column, ValueType incoming) {
    if (isUnlimited(column) || isUnlimited(incoming)) {
      return when(!isUnlimited(column), ValueType.of(Kind.DECIMAL));
    }
    int whole = Math.max(wholeDigits(column), wholeDigits(incoming));
    int scale = Math.max(decimals(column), decimals(incoming));
    // An integer holds only some of the numbers that have as many digits as its largest.
    int held = wholeDigits(column) - (isInteger(column) ? 1 : 0);
    return when(
        wholeDigits(incoming) > held || scale > decimals(column),
        ValueType.of(Kind.DECIMAL, whole + scale, scale));
  }

  /** Whether a decimal with these limits holds every value of a column of numbers. */
  public static boolean holds(int digits, int scale, ValueType column) {
    return digits - scale >= wholeDigits(column) && scale >= decimals(column);
  }

  /** The bits of an integer, without its sign. */
  private static int magnitude(ValueType integer) {
    return (integer.size() == 0 ? Long.SIZE : integer.size())
        - (integer.kind() == Kind.INTEGER ? 1 : 0);
  }

  private static int wholeDigits(ValueType number) {
    return isInteger(number)
        ? BigInteger.ONE.shiftLeft(magnitude(number)).toString().length()
        : number.wholeDigits();
  }

  private static int decimals(ValueType number) {
    return Math.max(number.scale(), 0);
  }

  private static int seconds(ValueType time) {
    return time.scale() < 0 ? MICROSECONDS : Math.min(time.scale(), MICROSECONDS);
  }

  private static boolean isInteger(ValueType type) {
    return type.family() == FieldType.INTEGER;
  }

  private static boolean isUnlimited(ValueType number) {
    return !isInteger(number) && number.size() == 0;
  }

  private static boolean isTimestamp(ValueType type) {
    return type.kind() == Kind.TIMESTAMP || type.kind() == Kind.INSTANT;
  }

  private static Optional<ValueType> when(boolean needed, ValueType wider) {
    return needed ? Optional.of(wider) : Optional.empty();
  }
}
