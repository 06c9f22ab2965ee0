package rds.database;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rds.database.schema.TableColumn;
import rds.value.ByteSearch;
import rds.value.Column;
import rds.value.Row;
import rds.value.StoredForm;
import rds.value.ValueType;
import rds.value.ValueType.Extra;
import rds.value.ValueType.Kind;

/**
 * How an engine's types meet ours: what a column holds, how to declare one, and how to read and
 * bind its values. This one keeps to standard SQL and JDBC.
 */
public class TypeMap {

  /** Adds one column's value to a row. Resolved once, so that the row loop knows no engine. */
  public interface Reader {
    void read(ResultSet rows, int column, Row row) throws SQLException;
  }

  /** Binds a value that is not NULL. */
  public interface Binder {
    void bind(PreparedStatement statement, int index, String text) throws SQLException;

    default void bind(PreparedStatement statement, int index, Row row, int value)
        throws SQLException {
      bind(statement, index, requireNonNull(row.text(value)));
    }
  }

  /** Where a new column will stand, for engines that limit the size of keys and rows. */
  public record Use(int keyColumns, int tableColumns) {
    public boolean isKey() {
      return keyColumns > 0;
    }
  }

  /** Runs the query. The caller closes the statement. */
  protected final Statement execute(Connection connection, Query query) throws SQLException {
    boolean prepares = !query.parameters().isEmpty() || alwaysPrepares();
    Statement statement = prepares ? prepare(connection, query) : connection.createStatement();
    try {
      statement.setFetchSize(query.maxRows() > 0 ? 0 : fetchSize());
      statement.setMaxRows(query.maxRows());
      if (prepares) {
        ((PreparedStatement) statement).execute();
      } else {
        statement.execute(query.sql());
      }
      return statement;
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
  }

  protected final PreparedStatement prepare(Connection connection, Query query)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(query.sql());
    int index = 0;
    for (Query.Parameter parameter : query.parameters()) {
      if (parameter.text() == null) {
        bindNull(statement, ++index, jdbcType(parameter.type()));
      } else {
        binder(parameter.type()).bind(statement, ++index, parameter.text());
      }
    }
    return statement;
  }

  /** The type is one of {@link Types}. */
  protected void bindNull(PreparedStatement statement, int index, int type) throws SQLException {
    statement.setNull(index, type);
  }

  protected boolean alwaysPrepares() {
    return false;
  }

  protected int fetchSize() {
    return 100;
  }

  /** The query's columns, without running it. */
  protected List<Column> describe(Connection connection, Query query) throws SQLException {
    try (PreparedStatement statement = prepare(connection, query)) {
      return columns(statement.getMetaData());
    }
  }

  protected final List<Column> columns(@Nullable ResultSetMetaData meta) throws SQLException {
    if (meta == null || meta.getColumnCount() == 0) {
      throw new SQLException(
          "the statement is not a query; a statement that changes rows belongs in <RunSQL>");
    }
    List<Column> columns = new ArrayList<>();
    for (int i = 1; i <= meta.getColumnCount(); i++) {
      columns.add(new Column(meta.getColumnLabel(i), typeOf(meta, i)));
    }
    return columns;
  }

  protected ValueType typeOf(ResultSetMetaData meta, int column) throws SQLException {
    int precision = meta.getPrecision(column);
    int size = precision < 0 || precision >= 1_000_000 ? 0 : precision;
    int scale = Math.max(meta.getScale(column), ValueType.ANY_SCALE);
    String name = meta.getColumnTypeName(column).toUpperCase(Locale.ROOT);
    if (name.equals("UUID")) {
      return ValueType.of(Kind.UUID);
    }
    return switch (jdbcType(meta, column)) {
      case Types.CHAR, Types.NCHAR -> sized(Kind.CHAR, size);
      case Types.VARCHAR, Types.NVARCHAR -> sized(Kind.TEXT, size);
      case Types.CLOB, Types.NCLOB, Types.LONGVARCHAR, Types.LONGNVARCHAR ->
          sized(Kind.LONG_TEXT, 0);
      case Types.BOOLEAN, Types.BIT -> ValueType.of(Kind.BOOLEAN);
      case Types.TINYINT -> sized(meta.isSigned(column) ? Kind.INTEGER : Kind.UNSIGNED, 8);
      case Types.SMALLINT -> sized(Kind.INTEGER, 16);
      case Types.INTEGER -> sized(Kind.INTEGER, 32);
      case Types.BIGINT -> sized(Kind.INTEGER, 64);
      case Types.DECIMAL, Types.NUMERIC ->
          // A scale outside the digits marks a floating decimal, or counts places that they do not.
          size == 0 || scale < 0 || scale > size || name.equals("DECFLOAT")
              ? ValueType.of(Kind.DECIMAL)
              : ValueType.of(Kind.DECIMAL, size, scale);
      case Types.REAL -> ValueType.of(Kind.FLOAT).with(Extra.NAN, Extra.INFINITY);
      case Types.FLOAT, Types.DOUBLE -> ValueType.of(Kind.DOUBLE).with(Extra.NAN, Extra.INFINITY);
      case Types.DATE -> ValueType.of(Kind.DATE);
      case Types.TIME -> ValueType.of(Kind.TIME, 0, scale);
      case Types.TIMESTAMP -> ValueType.of(Kind.TIMESTAMP, 0, scale);
      case Types.TIMESTAMP_WITH_TIMEZONE -> ValueType.of(Kind.INSTANT, 0, scale);
      case Types.BINARY -> sized(size > 0 ? Kind.FIXED_BINARY : Kind.BINARY, size);
      case Types.VARBINARY -> sized(Kind.BINARY, size);
      case Types.BLOB, Types.LONGVARBINARY -> ValueType.of(Kind.BINARY);
      default -> ValueType.of(Kind.OTHER);
    };
  }

  /** The column's type as one of {@link Types}. */
  protected int jdbcType(ResultSetMetaData meta, int column) throws SQLException {
    return meta.getColumnType(column);
  }

  /** A type for a new column that holds every value of this one. */
  protected String declare(ValueType type, Use use) {
    int size = type.size();
    return switch (type.kind()) {
      case TEXT, CHAR, OTHER, ANY -> "VARCHAR(" + (size > 0 ? 2 * size : 1_000_000) + ")";
      case LONG_TEXT, JSON, JSONB -> use.isKey() ? "VARCHAR(1000000)" : "CLOB";
      case UUID -> "VARCHAR(36)";
      case BOOLEAN -> "BOOLEAN";
      case INTEGER, UNSIGNED -> {
        int bits = (size == 0 ? 64 : size) + (type.kind() == Kind.UNSIGNED ? 1 : 0);
        yield bits <= 16
            ? "SMALLINT"
            : bits <= 32 ? "INTEGER" : bits <= 64 ? "BIGINT" : "DECIMAL(20)";
      }
      case DECIMAL, NUMERIC ->
          size == 0
              ? "DECIMAL(65, 30)"
              : "DECIMAL(" + size + ", " + Math.max(type.scale(), 0) + ")";
      case FLOAT -> "REAL";
      case DOUBLE -> "DOUBLE PRECISION";
      case DATE -> "DATE";
      case TIME -> "TIME" + seconds(type);
      case TIMESTAMP, MOMENT -> "TIMESTAMP" + seconds(type);
      case INSTANT -> "TIMESTAMP" + seconds(type) + " WITH TIME ZONE";
      case BINARY, FIXED_BINARY ->
          size > 0 ? "VARBINARY(" + size + ")" : use.isKey() ? "VARBINARY(1000000)" : "BLOB";
    };
  }

  /** For an engine that has a quicker way, once it knows what the query that ran really gives. */
  protected Reader reader(ValueType type, ResultSetMetaData ran, int column) throws SQLException {
    return reader(type);
  }

  protected Reader reader(ValueType type) {
    return switch (type.kind()) {
      case BINARY, FIXED_BINARY -> (rows, i, row) -> addBase64(rows.getBytes(i), row);
      case BOOLEAN -> textReader(type, (rows, i) -> rows.getObject(i, Boolean.class));
      case DATE -> textReader(type, (rows, i) -> rows.getObject(i, LocalDate.class));
      case TIME -> textReader(type, (rows, i) -> rows.getObject(i, LocalTime.class));
      case TIMESTAMP -> textReader(type, (rows, i) -> rows.getObject(i, LocalDateTime.class));
      case INSTANT -> textReader(type, (rows, i) -> rows.getObject(i, OffsetDateTime.class));
      default -> textReader(type, ResultSet::getString);
    };
  }

  protected Binder binder(ValueType type) {
    return switch (type.kind()) {
      case BINARY, FIXED_BINARY -> (s, i, text) -> s.setBytes(i, Base64.getDecoder().decode(text));
      case BOOLEAN -> (s, i, text) -> s.setBoolean(i, text.equals("true"));
      case INTEGER, UNSIGNED ->
          wholeNumbers(
              (s, i, text) -> {
                if (text.length() < 19) {
                  s.setLong(i, Long.parseLong(text));
                } else {
                  s.setBigDecimal(i, new BigDecimal(text));
                }
              });
      case DECIMAL, NUMERIC -> (s, i, text) -> s.setBigDecimal(i, new BigDecimal(text));
      case FLOAT ->
          (s, i, text) -> s.setFloat(i, Float.parseFloat(text.replace("INF", "Infinity")));
      case DOUBLE ->
          (s, i, text) -> s.setDouble(i, Double.parseDouble(text.replace("INF", "Infinity")));
      case DATE, TIME, TIMESTAMP, INSTANT, MOMENT -> (s, i, text) -> s.setObject(i, moment(text));
      default -> PreparedStatement::setString;
    };
  }

  /**
   * Binds values that are to be stored, and refuses those that the engine would store otherwise.
   */
  protected Binder writer(TableColumn column) {
    return binder(column.type());
  }

  /** The binder, but that a row's whole numbers with no sign are bound with no String. */
  protected static Binder wholeNumbers(Binder binder) {
    return new Binder() {
      @Override
      public void bind(PreparedStatement statement, int index, String text) throws SQLException {
        binder.bind(statement, index, text);
      }

      @Override
      public void bind(PreparedStatement statement, int index, Row row, int value)
          throws SQLException {
        long number = ByteSearch.digits(row.bytes(), row.from(value), row.to(value));
        if (number >= 0) {
          statement.setLong(index, number);
        } else {
          binder.bind(statement, index, row, value);
        }
      }
    };
  }

  /** The binder, after a check that may throw a {@link RowsRefused}. */
  protected static Binder checked(Binder binder, Consumer<String> check) {
    return (statement, index, text) -> {
      check.accept(text);
      binder.bind(statement, index, text);
    };
  }

  static int jdbcType(ValueType type) {
    return switch (type.family()) {
      case TEXT, TEXT_FILE -> Types.VARCHAR;
      case DATE -> type.kind() == Kind.TIME ? Types.TIME : Types.TIMESTAMP;
      case DATE_ONLY -> Types.DATE;
      case BOOLEAN -> Types.BOOLEAN;
      case INTEGER -> Types.BIGINT;
      case NUMBER -> Types.NUMERIC;
      case BINARY -> Types.VARBINARY;
    };
  }

  public interface Getter {
    @Nullable Object get(ResultSet rows, int column) throws SQLException;
  }

  /** Reads the UTF-8 bytes, or else the text, of whatever the getter gives. */
  protected static Reader textReader(ValueType type, Getter getter) {
    StoredForm spelling = new StoredForm(type);
    return (rows, column, row) -> {
      Object value = getter.get(rows, column);
      if (value == null) {
        row.addNull();
      } else {
        spelling.add(value, row);
      }
    };
  }

  public static void addBase64(byte @Nullable [] bytes, Row row) {
    if (bytes == null) {
      row.addNull();
    } else {
      byte[] text = Base64.getEncoder().encode(bytes);
      row.add(text, 0, text.length);
    }
  }

  protected static ValueType sized(Kind kind, int size) {
    return ValueType.of(kind, size, ValueType.ANY_SCALE);
  }

  protected static String seconds(ValueType type) {
    return "(" + (type.scale() < 0 ? 6 : Math.min(type.scale(), 6)) + ")";
  }

  private static Object moment(String text) {
    if (text.endsWith("Z")) {
      return OffsetDateTime.parse(text);
    }
    return text.contains("T")
        ? LocalDateTime.parse(text)
        : text.contains(":") ? LocalTime.parse(text) : LocalDate.parse(text);
  }
}
