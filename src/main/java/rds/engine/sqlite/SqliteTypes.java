package rds.engine.sqlite;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.sqlite.core.CoreStatement;
import rds.database.Query;
import rds.database.RowsRefused;
import rds.database.TypeMap;
import rds.database.schema.TableColumn;
import rds.value.Column;
import rds.value.Literals;
import rds.value.Numbers;
import rds.value.StoredForm;
import rds.value.ValueType;
import rds.value.ValueType.Extra;
import rds.value.ValueType.Kind;

/** SQLite's types, which are only hints: the declared name says what the table's author meant. */
final class SqliteTypes extends TypeMap {
  private static final Pattern LIMITS =
      Pattern.compile("\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9})\\s*)?\\)");
  private static final Pattern NUMBER =
      Pattern.compile("\\s*[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*");
  private static final int SAMPLE = 100;

  /**
   * Holds decimals past a double's 15 digits, but compares them as text, which its name asks for.
   */
  private static final String EXACT = "DECIMAL_TEXT";

  /** A decimal that stays real. In a NUMERIC column 25.00 becomes an integer, and half of it 12. */
  private static final String FRACTIONAL = "DECIMAL_REAL";

  private boolean utf8 = true;

  void encoding(String name) {
    utf8 = name.equals("UTF-8");
  }

  /** SQLite's own rule for how a column coerces what it is given. */
  static String affinity(String declared) {
    String name = declared.toUpperCase(Locale.ROOT);
    if (name.contains("INT")) {
      return "INTEGER";
    }
    if (name.matches(".*(CHAR|CLOB|TEXT).*")) {
      return "TEXT";
    }
    if (name.matches("|ANY|.*BLOB.*")) {
      return "BLOB";
    }
    return name.matches(".*(REAL|FLOA|DOUB).*") ? "REAL" : "NUMERIC";
  }

  @Override
  public List<Column> describe(Connection connection, Query query) throws SQLException {
    try (PreparedStatement statement = prepare(connection, query)) {
      CoreStatement core = statement.unwrap(CoreStatement.class);
      List<Column> columns = new ArrayList<>();
      for (int i = 0; i < core.pointer.safeRunInt((db, at) -> db.column_count(at)); i++) {
        int column = i;
        String declared = core.pointer.safeRun((db, at) -> db.column_decltype(at, column));
        columns.add(
            new Column(
                statement.getMetaData().getColumnLabel(i + 1),
                typeOf(requireNonNullElse(declared, ""))));
      }
      if (columns.stream().anyMatch(column -> column.type().kind() == Kind.ANY)) {
        sample(statement.executeQuery(), columns);
      }
      return columns.isEmpty() ? columns(null) : columns;
    }
  }

  /** An expression has no declared type, so its first values speak for it. */
  private static void sample(ResultSet rows, List<Column> columns) throws SQLException {
    List<Kind> widening = List.of(Kind.ANY, Kind.INTEGER, Kind.NUMERIC, Kind.TEXT, Kind.BINARY);
    int[] widest = new int[columns.size()];
    for (int n = 0; n < SAMPLE && rows.next(); n++) {
      for (int i = 0; i < widest.length; i++) {
        Object value = rows.getObject(i + 1);
        int seen =
            value instanceof byte[]
                ? 4
                : value instanceof String ? 3 : value instanceof Double ? 2 : value == null ? 0 : 1;
        widest[i] = Math.max(widest[i], seen);
      }
    }
    for (int i = 0; i < widest.length; i++) {
      if (columns.get(i).type().kind() == Kind.ANY) {
        columns.set(i, new Column(columns.get(i).name(), ValueType.of(widening.get(widest[i]))));
      }
    }
  }

  private static ValueType typeOf(String declared) {
    String name = declared.toUpperCase(Locale.ROOT);
    Matcher limits = LIMITS.matcher(name);
    boolean limited = limits.find();
    int size = limited ? Integer.parseInt(limits.group(1)) : 0;
    int scale =
        limited ? Integer.parseInt(requireNonNullElse(limits.group(2), "0")) : ValueType.ANY_SCALE;
    int seconds = limited ? size : ValueType.ANY_SCALE;
    return switch (affinity(name)) {
      case "INTEGER" -> sized(Kind.INTEGER, 64);
      case "TEXT" ->
          name.startsWith(EXACT) ? ValueType.of(Kind.DECIMAL, size, scale) : sized(Kind.TEXT, size);
      case "BLOB" -> ValueType.of(name.contains("BLOB") ? Kind.BINARY : Kind.ANY);
      case "REAL" ->
          name.startsWith(FRACTIONAL)
              ? ValueType.of(Kind.NUMERIC, size, scale)
              : ValueType.of(Kind.DOUBLE).with(Extra.INFINITY);
      default ->
          switch (name.replaceFirst("[ (].*", "")) {
            case "BOOLEAN", "BOOL", "BIT" -> ValueType.of(Kind.BOOLEAN);
            case "DATE" -> ValueType.of(Kind.DATE).with(Extra.EPOCH);
            case "TIME" -> ValueType.of(Kind.TIME, 0, seconds).with(Extra.EPOCH);
            case "DATETIME", "TIMESTAMP", "TIMESTAMPTZ" ->
                ValueType.of(Kind.TIMESTAMP, 0, seconds).with(Extra.EPOCH);
            case "NUMERIC", "DECIMAL", "NUMBER", "MONEY" -> ValueType.of(Kind.NUMERIC, size, scale);
            case "BINARY", "VARBINARY", "BYTEA" -> ValueType.of(Kind.BINARY);
            default -> ValueType.of(Kind.OTHER);
          };
    };
  }

  @Override
  public String declare(ValueType type, Use use) {
    String limits =
        type.size() == 0 ? "" : "(" + type.size() + ", " + Math.max(type.scale(), 0) + ")";
    return switch (type.kind()) {
      case TEXT, CHAR, LONG_TEXT, JSON, JSONB, UUID, OTHER, ANY -> "TEXT";
      case INTEGER, UNSIGNED -> "INTEGER";
      case DECIMAL -> (type.scale() == 0 ? "NUMERIC" : FRACTIONAL) + limits;
      case NUMERIC -> "NUMERIC" + limits;
      case FLOAT, DOUBLE -> "REAL";
      case TIME -> "TIME";
      case TIMESTAMP, INSTANT, MOMENT -> "DATETIME";
      case BINARY, FIXED_BINARY -> "BLOB";
      case BOOLEAN, DATE -> super.declare(type, use);
    };
  }

  @Override
  public Reader reader(ValueType type) {
    if (type.isLiteral()) {
      return (rows, i, row) -> SqliteLiterals.read(rows, i, row, utf8);
    }
    if (type.isBinary()) {
      return super.reader(type);
    }
    return textReader(type, utf8 ? ResultSet::getBytes : ResultSet::getString);
  }

  @Override
  public Binder binder(ValueType type) {
    if (type.isLiteral()) {
      return wholeNumbers(SqliteLiterals::bind);
    }
    if (type.isTemporal()) {
      return (s, i, text) -> s.setString(i, StoredForm.sql(text));
    }
    return switch (type.kind()) {
      case DECIMAL -> PreparedStatement::setString;
      case INTEGER -> wholeNumbers((s, i, text) -> s.setLong(i, Long.parseLong(text)));
      case NUMERIC -> SqliteTypes::bindNumber;
      case OTHER -> SqliteTypes::bindUncoerced;
      default -> super.binder(type);
    };
  }

  @Override
  public Binder writer(TableColumn column) {
    if (column.type().isLiteral()) {
      String affinity = affinity(column.declared());
      return affinity.equals("BLOB")
          ? super.writer(column)
          : checked(super.writer(column), literal -> checkClass(literal, affinity.equals("TEXT")));
    }
    return column.declared().toUpperCase(Locale.ROOT).startsWith(FRACTIONAL)
        ? checked(super.writer(column), SqliteTypes::checkReal)
        : super.writer(column);
  }

  /** Only a column of another affinity can have held such a value. */
  private static void checkClass(String literal, boolean textColumn) {
    if (textColumn && !Literals.isText(literal) && !Literals.isBytes(literal)) {
      throw new RowsRefused("SQLite would store the number %s as a text".formatted(literal));
    }
    if (!textColumn
        && Literals.isText(literal)
        && NUMBER.matcher(literal).region(1, literal.length() - 1).matches()) {
      throw new RowsRefused("SQLite would store the text %s as a number".formatted(literal));
    }
  }

  /** A NUMERIC column would keep a long whole number as an integer, and this one cannot. */
  private static void checkReal(String text) {
    if (text.length() > 15 && !Numbers.fitsDouble(new BigDecimal(text))) {
      throw new RowsRefused(text + " " + Numbers.TOO_MANY_DIGITS);
    }
  }

  private static void bindNumber(PreparedStatement statement, int index, String text)
      throws SQLException {
    BigDecimal number = new BigDecimal(text);
    if (text.length() > 15 && number.compareTo(BigDecimal.valueOf(number.longValue())) == 0) {
      statement.setLong(index, number.longValue());
    } else {
      statement.setDouble(index, number.doubleValue());
    }
  }

  /** A type name that SQLite does not know, such as STRING, turns {@code 007} into 7. */
  private static void bindUncoerced(PreparedStatement statement, int index, String text)
      throws SQLException {
    if (NUMBER.matcher(text).matches() && !text.matches("0|-?[1-9]\\d{0,17}")) {
      throw new RowsRefused("SQLite would store it as a number; declare the column TEXT");
    }
    statement.setString(index, text);
  }
}
