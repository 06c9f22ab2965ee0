package rds.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalDateTime;
import rds.value.ValueType.Kind;

/** Turns an engine's own spelling of a stored value into its text form, and back. */
public final class StoredForm {
  private static final Row TRUTH = Row.of("true", "false");

  private static final byte[] TIMESTAMP = "0000-00-00T00:00:00.000000000Z".getBytes(UTF_8);

  private final ValueType type;

  /** Reads values of this type without its limits, which not every engine enforces. */
  public StoredForm(ValueType type) {
    Kind kind = type.kind() == Kind.NUMERIC ? Kind.DECIMAL : type.kind();
    this.type = ValueType.of(kind).with(ValueType.Extra.NAN, ValueType.Extra.INFINITY);
  }

  /**
   * Adds a value to the row, and may overwrite its bytes. One that is not of the type goes as it
   * is, for whoever stores it to refuse.
   */
  public void add(byte[] text, int from, int to, Row row) {
    switch (type.kind()) {
      case BOOLEAN -> {
        if (to - from == 1 && (text[from] == 't' || text[from] == '1')) {
          row.add(TRUTH, 0);
        } else if (to - from == 1 && (text[from] == 'f' || text[from] == '0')) {
          row.add(TRUTH, 1);
        } else {
          respell(text, from, to, row);
        }
      }
      case TIMESTAMP, INSTANT -> {
        if (to - from >= 19
            && text[from + 10] == ' '
            && text[from + 13] == ':'
            && text[from + 7] == '-') {
          text[from + 10] = 'T';
        }
        boolean utc =
            to - from >= 22 && text[to - 3] == '+' && text[to - 2] == '0' && text[to - 1] == '0';
        if (utc) {
          text[to - 3] = 'Z';
        }
        respell(text, from, utc ? to - 2 : to, row);
      }
      case FLOAT, DOUBLE -> {
        if (to > from && text[to - 1] > '9') {
          respell(text, from, to, row);
        } else {
          row.add(text, from, to);
        }
      }
      case CHAR -> row.add(text, from, type.significantEnd(text, from, to));
      case DECIMAL, TIME, MOMENT -> respell(text, from, to, row);
      default -> row.add(text, from, to);
    }
  }

  /** Adds a value that the driver gives as an object. A timestamp needs no String. */
  public void add(Object value, Row row) {
    if (value instanceof byte[] text) {
      add(text, 0, text.length, row);
    } else if (value instanceof LocalDateTime moment && isPlain(moment)) {
      addTimestamp(moment, row);
    } else {
      add(value.toString().getBytes(UTF_8), row);
    }
  }

  private boolean isPlain(LocalDateTime moment) {
    return (type.kind() == Kind.TIMESTAMP || type.kind() == Kind.INSTANT)
        && moment.getYear() >= 1
        && moment.getYear() <= 9999;
  }

  private void addTimestamp(LocalDateTime moment, Row row) {
    byte[] text = TIMESTAMP.clone();
    putDigits(text, 4, moment.getYear());
    putDigits(text, 7, moment.getMonthValue());
    putDigits(text, 10, moment.getDayOfMonth());
    putDigits(text, 13, moment.getHour());
    putDigits(text, 16, moment.getMinute());
    putDigits(text, 19, moment.getSecond());
    putDigits(text, 29, moment.getNano());
    int end = moment.getNano() == 0 ? 19 : 29;
    while (end > 19 && text[end - 1] == '0') {
      end--;
    }
    text[end] = 'Z';
    row.add(text, 0, type.kind() == Kind.INSTANT ? end + 1 : end);
  }

  private static void putDigits(byte[] text, int end, int number) {
    for (int at = end, rest = number; rest > 0; rest /= 10) {
      text[--at] = (byte) ('0' + rest % 10);
    }
  }

  /** A timestamp as SQL writes it: with a space, and in UTC with no mark. Other text is kept. */
  public static String sql(String moment) {
    boolean stamp = moment.length() >= 19 && moment.charAt(10) == 'T' && moment.charAt(13) == ':';
    int end = moment.length() - (moment.endsWith("Z") ? 1 : 0);
    return stamp ? moment.substring(0, 10) + " " + moment.substring(11, end) : moment;
  }

  private void respell(byte[] text, int from, int to, Row row) {
    if (type.holds(text, from, to)) {
      row.add(text, from, to);
      return;
    }
    try {
      row.add(type.convert(new String(text, from, to - from, UTF_8)));
    } catch (BadValue e) {
      row.add(text, from, to);
    }
  }
}
