package rds.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Base64;
import java.util.regex.Pattern;

/**
 * A text form that keeps a value's storage class, whatever its column is declared as: {@code 7},
 * {@code 7.0}, {@code 'text'} with nothing escaped, or {@code b'base64'}.
 */
public final class Literals {
  /** The type of a column that takes any of them as it is. */
  public static final ValueType TYPE = ValueType.of(ValueType.Kind.ANY).literal();

  private static final Pattern REAL = Pattern.compile("-?(\\d+\\.\\d+(E-?\\d{1,3})?|Infinity)");

  private Literals() {}

  public static boolean isText(String literal) {
    return literal.startsWith("'");
  }

  public static boolean isBytes(String literal) {
    return literal.startsWith("b'");
  }

  public static boolean isReal(String literal) {
    return REAL.matcher(literal).matches();
  }

  /** What stands between the quotes; or a number, which has none. */
  public static String content(String literal) {
    int quote = literal.indexOf('\'');
    return quote < 0 ? literal : literal.substring(quote + 1, literal.length() - 1);
  }

  /** A quick proof that this is a literal. */
  static boolean holds(byte[] text, int from, int to) {
    return (to - from >= 2 && text[from] == '\'')
        ? text[to - 1] == '\''
        : TextFormCheck.number(text, from, to, 18, 0);
  }

  /** Another site may send anything. */
  static String checked(String text) throws BadValue {
    if (!isText(text) && !isBytes(text)) {
      return isReal(text) ? text : Numbers.integer(text, 64, false);
    }
    if (!text.endsWith("'") || text.indexOf('\'') == text.length() - 1) {
      throw new BadValue("lacks its closing quote");
    }
    return isText(text) ? text : "b'" + Texts.binary(content(text), 0, false) + "'";
  }

  /** Whether a column with no type, given the plain form of this type, would hold the same. */
  static boolean isOf(ValueType type, String literal) {
    return switch (type.family()) {
      case BINARY -> isBytes(literal);
      case INTEGER, BOOLEAN -> !isText(literal) && !isBytes(literal) && !isReal(literal);
      case NUMBER -> !isText(literal) && !isBytes(literal);
      default -> isText(literal);
    };
  }

  /** The value as it is sent for a column of this type to those who take no literals. */
  static String plain(ValueType type, String literal) throws BadValue {
    String content = content(checked(literal));
    if (type.isBinary()) {
      return isBytes(literal)
          ? content
          : Base64.getEncoder().encodeToString(content.getBytes(UTF_8));
    }
    Row row = new Row();
    new StoredForm(type).add(isBytes(literal) ? Texts.decode(Texts.bytes(content)) : content, row);
    return requireNonNull(row.text(0));
  }
}
