package rds.engine.postgres;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.UUID;
import rds.database.Query;
import rds.database.TypeMap;
import rds.database.schema.TableColumn;
import rds.value.Column;
import rds.value.ValueType;
import rds.value.ValueType.Extra;
import rds.value.ValueType.Kind;

/** PostgreSQL's types. */
final class PostgresTypes extends TypeMap {
  @Override
  public int fetchSize() {
    return 500;
  }

  @Override
  public List<Column> describe(Connection connection, Query query) throws SQLException {
    // The union hides which tables the columns are from, or the driver would ask the catalog about
    // each.
    Query none =
        new Query(
            "WITH rds_q AS ("
                + query.sql()
                + "\n) SELECT * FROM rds_q UNION ALL SELECT * FROM rds_q LIMIT 0",
            query.parameters());
    try (Statement statement = execute(connection, none)) {
      return columns(statement.getResultSet().getMetaData());
    }
  }

  @Override
  public ValueType typeOf(ResultSetMetaData meta, int column) throws SQLException {
    ValueType plain = super.typeOf(meta, column);
    return switch (meta.getColumnTypeName(column)) {
      case "json" -> ValueType.of(Kind.JSON);
      case "jsonb" -> ValueType.of(Kind.JSONB);
      case "bytea" -> ValueType.of(Kind.BINARY);
      case "money" -> ValueType.of(Kind.DECIMAL, 19, 2);
      case "bit", "timetz" -> ValueType.of(Kind.OTHER);
      case "timestamptz" -> ValueType.of(Kind.INSTANT, 0, plain.scale()).with(Extra.INFINITY);
      case "date", "time", "timestamp" -> plain.with(Extra.INFINITY);
      case "numeric" ->
          plain.size() == 0 ? plain.with(Extra.NAN, Extra.INFINITY) : plain.with(Extra.NAN);
      default -> plain;
    };
  }

  @Override
  public String declare(ValueType type, Use use) {
    return switch (type.kind()) {
      case TEXT, CHAR, LONG_TEXT, OTHER, ANY ->
          type.size() > 0 ? "varchar(" + type.size() + ")" : "text";
      case JSON -> use.isKey() ? "text" : "json";
      case JSONB -> "jsonb";
      case UUID -> "uuid";
      case BINARY, FIXED_BINARY -> "bytea";
      case DECIMAL, NUMERIC -> type.size() == 0 ? "numeric" : super.declare(type, use);
      default -> super.declare(type, use);
    };
  }

  /** {@link PostgresCopy} selects every value as the server's text, and bytes as bytes. */
  @Override
  public Reader reader(ValueType type) {
    return type.isBinary() ? super.reader(type) : textReader(type, ResultSet::getBytes);
  }

  /** The server would take these for text, which it does not convert by itself. */
  @Override
  public Binder binder(ValueType type) {
    return switch (type.kind()) {
      case UUID, JSON, JSONB, OTHER -> (s, i, text) -> s.setObject(i, text, Types.OTHER);
      default -> super.binder(type);
    };
  }

  /** The driver describes an enum as text. */
  @Override
  public Binder writer(TableColumn column) {
    return column.type().isText() ? binder(ValueType.of(Kind.OTHER)) : super.writer(column);
  }

  static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
