package rds.generator;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import rds.testing.Engine;

/** The types of generated columns, with values that every engine can hold. */
enum ColumnType {
  INTEGER("INT", "INT", "INT", "0", "1", "-1", "42", "2147483647", "-2147483648"),
  BIGINT("BIGINT", "BIGINT", "BIGINT", "7", "9007199254740993", "-9223372036854775807"),
  TEXT(
      "VARCHAR(20)",
      "VARCHAR(20)",
      "VARCHAR(20)",
      "",
      "ann",
      "Ann",
      "ann ",
      "Änn",
      " <a>&amp;'\"",
      "two\nlines\t",
      "\\N",
      "NULL",
      "007",
      "😀"),
  LONG_TEXT("VARCHAR(60)", "VARCHAR(60)", "VARCHAR(60)", "short", "longer than twenty characters"),
  DECIMAL("NUMERIC(8,2)", "DECIMAL(8,2)", "NUMERIC(8,2)", "0", "1.5", "-0.01", "100", "999999.99"),
  FINE_DECIMAL("NUMERIC(10,4)", "DECIMAL(10,4)", "NUMERIC(10,4)", "2.5", "0.0049", "-1.005"),
  DOUBLE("FLOAT8", "DOUBLE", "REAL", "0", "0.1", "0.30000000000000004", "-1.5e-7", "1e20"),
  BOOLEAN("BOOLEAN", "BOOLEAN", "BOOLEAN", "0", "1"),
  DATE("DATE", "DATE", "DATE", "2024-02-29", "1969-12-31", "9999-12-31"),
  TIMESTAMP(
      "TIMESTAMP",
      "DATETIME(6)",
      "DATETIME",
      "2024-03-10 02:30:00",
      "1969-12-31 23:59:59.5",
      "2038-01-19 03:14:08.000001"),
  INSTANT(
      "TIMESTAMPTZ", "DATETIME(6)", "DATETIME", "2024-10-27 01:30:00", "2001-01-01 00:00:00.25"),
  UUID(
      "UUID",
      "VARCHAR(36)",
      "VARCHAR(36)",
      "00000000-0000-0000-0000-000000000000",
      "123e4567-e89b-12d3-a456-426614174000"),
  BYTES("BYTEA", "BLOB", "BLOB", "", "00", "5c4e", "ff0a0d00");

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  final List<String> samples;

  private final String postgres;
  private final String mariaDb;
  private final String sqlite;

  ColumnType(String postgres, String mariaDb, String sqlite, String... samples) {
    this.postgres = postgres;
    this.mariaDb = mariaDb;
    this.sqlite = sqlite;
    this.samples = List.of(samples);
  }

  String sql(Engine engine) {
    return engine.pick(postgres, mariaDb, sqlite, "");
  }

  /** The type that a migration widens this one to, which may be itself. */
  ColumnType wider() {
    return switch (this) {
      case INTEGER -> BIGINT;
      case TEXT -> LONG_TEXT;
      case DECIMAL -> FINE_DECIMAL;
      default -> this;
    };
  }

  /** Whether a column of this type takes a value of the wider one. */
  boolean holds(String value) {
    return switch (this) {
      case INTEGER -> Long.parseLong(value) == (int) Long.parseLong(value);
      case TEXT -> value.length() <= 20;
      default -> true;
    };
  }

  /** A value as a column of this type keeps it. */
  String stored(String value) {
    return this == DECIMAL
        ? DatabaseState.number(new BigDecimal(value).setScale(2, RoundingMode.HALF_UP))
        : value;
  }

  String literal(String value, Engine engine) {
    if (value == null) {
      return "NULL";
    }
    return switch (this) {
      case INTEGER, BIGINT, DECIMAL, FINE_DECIMAL, DOUBLE -> value;
      case BOOLEAN -> value.equals("1") ? "TRUE" : "FALSE";
      case BYTES -> (engine == Engine.POSTGRES ? "'\\x" : "X'") + value + "'";
      default ->
          "'%s'"
              .formatted(
                  value.replace("'", "''").replace("\\", engine == Engine.MARIADB ? "\\\\" : "\\"));
    };
  }
}
