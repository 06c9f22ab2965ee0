package rds.engine.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import rds.value.Row;

/**
 * A text form that keeps a value's storage class, whatever its column is declared as: {@code 7},
 * {@code 7.0}, {@code 'text'} with nothing escaped, or {@code b'base64'}.
 */
final class SqliteLiterals {
  private SqliteLiterals() {}

  static void read(ResultSet rows, int column, Row row) throws SQLException {
    Object value = rows.getObject(column);
    if (value instanceof String text) {
      if (text.indexOf('\uFFFD') >= 0
          && !Arrays.equals(text.getBytes(UTF_8), rows.getBytes(column))) {
        throw new SQLException("a text is not valid UTF-8; store such bytes as a BLOB");
      }
      row.add("'" + text + "'");
    } else if (value instanceof byte[] bytes) {
      row.add("b'" + Base64.getEncoder().encodeToString(bytes) + "'");
    } else {
      row.add(value == null ? null : value.toString());
    }
  }

  static void bind(PreparedStatement statement, int index, String text) throws SQLException {
    int last = text.length() - 1;
    if (text.charAt(0) == '\'') {
      statement.setString(index, text.substring(1, last));
    } else if (text.charAt(0) == 'b') {
      statement.setBytes(index, Base64.getDecoder().decode(text.substring(2, last)));
    } else if (text.indexOf('.') >= 0 || text.endsWith("Infinity")) {
      statement.setDouble(index, Double.parseDouble(text));
    } else {
      statement.setLong(index, Long.parseLong(text));
    }
  }
}
