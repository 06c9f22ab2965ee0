package rds.engine.sqlite;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Base64;
import rds.value.Literals;
import rds.value.Row;

/** Reads and binds {@link Literals}. */
final class SqliteLiterals {
  private SqliteLiterals() {}

  /** A text that is not valid UTF-8 keeps its bytes, for whoever stores it to refuse. */
  static void read(ResultSet rows, int column, Row row, boolean utf8) throws SQLException {
    Object value = rows.getObject(column);
    if (value instanceof String text && utf8 && text.indexOf('\uFFFD') >= 0) {
      byte[] bytes = rows.getBytes(column);
      byte[] quoted = new byte[bytes.length + 2];
      System.arraycopy(bytes, 0, quoted, 1, bytes.length);
      quoted[0] = '\'';
      quoted[bytes.length + 1] = '\'';
      row.add(quoted, 0, quoted.length);
    } else if (value instanceof String text) {
      row.add("'" + text + "'");
    } else if (value instanceof byte[] bytes) {
      row.add("b'" + Base64.getEncoder().encodeToString(bytes) + "'");
    } else {
      row.add(value == null ? null : value.toString());
    }
  }

  static void bind(PreparedStatement statement, int index, String text) throws SQLException {
    if (Literals.isText(text)) {
      statement.setString(index, Literals.content(text));
    } else if (Literals.isBytes(text)) {
      statement.setBytes(index, Base64.getDecoder().decode(Literals.content(text)));
    } else if (text.indexOf('.') >= 0 || text.endsWith("Infinity")) {
      statement.setDouble(index, Double.parseDouble(text));
    } else {
      statement.setLong(index, Long.parseLong(text));
    }
  }
}
