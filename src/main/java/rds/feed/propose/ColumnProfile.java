package rds.feed.propose;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;
import rds.value.BadValue;
import rds.value.FieldType;
import rds.value.ValueType;

/** What all of one column's values have in common, and so the type that loses none of them. */
final class ColumnProfile {
  static final int SHORT_TEXT = 255;

  private static final ValueType TIMESTAMP = ValueType.of(ValueType.Kind.TIMESTAMP, 0, 6);

  /** A leading zero marks a code, whose digits are text. */
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");

  private static final Pattern NUMBER =
      Pattern.compile("(?=.{1,16}$)(?!-0(\\.0+)?$)-?(0|[1-9]\\d*)(\\.\\d+)?");
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
  private static final Pattern MOMENT =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:.*)?|.* [A-Za-z]{3} .*\\d:\\d\\d.*");
  private static final Pattern FRACTION = Pattern.compile("-?([\\d.]+,|[\\d,]+\\.)\\d+");
  private static final Pattern FRACTION_NAME =
      Pattern.compile(
          "(.*_)?(price|amount|total|cost|rate|weight|balance|ele|lat|lon|latitude|longitude)");
  private static final Pattern QUANTITY_NAME =
      Pattern.compile(FRACTION_NAME + "|(.*_)?(value|qty|quantity|count|stock)");
  private static final Pattern VERSION_NAME =
      Pattern.compile(".*(version|release|revision).*|ver|v");

  /** In lower case, with an underscore between words. */
  final String words;

  /** Rows with no value here. Of those, {@code absences} lack the node altogether. */
  long gaps;

  long absences;
  int longest;

  /** Whether some row has several such nodes, or one with no one value. */
  boolean unreadable;

  private boolean any;
  private boolean booleans = true;
  private boolean integers = true;
  private boolean numbers = true;
  private boolean dates = true;
  private boolean moments = true;
  private boolean fractions;
  private boolean trailingZeros;
  private boolean scalesDiffer;
  private int scale;

  ColumnProfile(String name) {
    words = name.replaceAll("(?<=\\p{Ll})(?=\\p{Lu})", "_").toLowerCase(Locale.ROOT);
  }

  /** Takes a value that is stripped, and not empty. */
  void add(String value) {
    booleans = booleans && (value.equals("true") || value.equals("false"));
    integers = integers && INTEGER.matcher(value).matches();
    numbers = numbers && (integers ? value.length() <= 16 : NUMBER.matcher(value).matches());
    dates = dates && DATE.matcher(value).matches();
    moments = moments && value.length() < 50 && MOMENT.matcher(value).matches() && isMoment(value);
    fractions |= !integers && value.length() < 30 && FRACTION.matcher(value).matches();
    if (numbers) {
      int digits = value.contains(".") ? value.length() - value.indexOf('.') - 1 : 0;
      trailingZeros |= digits > 0 && value.endsWith("0");
      scalesDiffer |= any && digits != scale;
      scale = digits;
    }
    any = true;
  }

  FieldType type() {
    if (any && booleans) {
      return FieldType.BOOLEAN;
    }
    if (any && integers) {
      return FieldType.INTEGER;
    }
    // Beside 1.1, the zero of 1.10 may mean something.
    boolean spellingMatters =
        VERSION_NAME.matcher(words).matches() || (trailingZeros && scalesDiffer && !isQuantity());
    if (any && numbers && !spellingMatters) {
      return FieldType.NUMBER;
    }
    if (any && moments) {
      return dates ? FieldType.DATE_ONLY : FieldType.DATE;
    }
    return textType();
  }

  /** The type that also holds what the feed may send later. A key of whole numbers stays one. */
  FieldType type(DeclaredType declared, boolean inKey) {
    if (declared == DeclaredType.TEXT) {
      return textType();
    }
    boolean mayHaveFractions =
        declared == DeclaredType.FRACTION ? !inKey : FRACTION_NAME.matcher(words).matches();
    return type() == FieldType.INTEGER && numbers && mayHaveFractions ? FieldType.NUMBER : type();
  }

  private FieldType textType() {
    return longest > SHORT_TEXT ? FieldType.TEXT_FILE : FieldType.TEXT;
  }

  /** Whether it is the sort of value that may differ in every row, yet changes. */
  boolean isMeasure() {
    return isQuantity() || (fractions && !VERSION_NAME.matcher(words).matches());
  }

  /** A form in which two values are equal if a column of this type cannot tell them apart. */
  static String stored(FieldType type, String value) {
    try {
      return switch (type) {
        case NUMBER -> new BigDecimal(value).stripTrailingZeros().toString();
        case DATE -> TIMESTAMP.convert(value);
        default -> value;
      };
    } catch (BadValue e) {
      throw new IllegalStateException(e);
    }
  }

  private boolean isQuantity() {
    return QUANTITY_NAME.matcher(words).matches();
  }

  private static boolean isMoment(String value) {
    try {
      TIMESTAMP.convert(value);
      return true;
    } catch (BadValue e) {
      return false;
    }
  }
}
