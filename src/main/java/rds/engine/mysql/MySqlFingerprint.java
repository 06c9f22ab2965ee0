package rds.engine.mysql;

import static java.util.stream.Collectors.joining;

import rds.capture.Fingerprints;
import rds.database.Session;
import rds.value.Column;
import rds.value.ValueType;

/** A checksum of the values, made in the server. InnoDB shows nothing of a row's version. */
final class MySqlFingerprint {
  private MySqlFingerprint() {}

  /**
   * CRC is linear, so that like changes to two rows would often cancel in a sum; taking it again,
   * of its digits, prevents that. A row too long to concatenate is NULL, and never matches.
   */
  static String of(Session session, Fingerprints.Rows rows) {
    String row =
        rows.columns().stream()
            .map(column -> quoted(session.quote(column.name()), column))
            .collect(joining(", ", "CONCAT(0, ", ")"));
    String sum = "CONCAT_WS(' ', COUNT(*), SUM(CRC32(COALESCE(CRC32(%s), RAND()))))";
    return Fingerprints.text(session, rows.selecting(sum.formatted(row)));
  }

  /**
   * A FLOAT's own text has only six digits. MySQL quotes only valid text, as any bytes are in
   * latin1.
   */
  private static String quoted(String sql, Column column) {
    boolean rounded = column.type().kind() == ValueType.Kind.FLOAT;
    return "QUOTE(CONVERT(CAST(%s%s AS BINARY) USING latin1))"
        .formatted(sql, rounded ? " + 0e0" : "");
  }
}
