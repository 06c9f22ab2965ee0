package rds.engine.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rds.database.Batch;
import rds.database.Session;
import rds.database.schema.Table;
import rds.testing.Engine;
import rds.testing.TestDb;
import rds.value.Row;

/** A large batch, which goes in binary, is stored as its rows are when each goes as text. */
class PostgresBinaryCopyTest {
  private static final int ROWS = 1000;
  private static TestDb database;

  @BeforeAll
  static void open() {
    database = Engine.POSTGRES.fresh();
  }

  private final Random random = new Random(1);

  private String digits(int most) {
    StringBuilder digits = new StringBuilder();
    for (int left = 1 + random.nextInt(most); left > 0; left--) {
      digits.append(random.nextBoolean() ? 0 : random.nextInt(10));
    }
    return digits.toString();
  }

  private String number(int whole, int scale) {
    return (random.nextBoolean() ? "-" : "")
        + digits(whole)
        + (scale > 0 && random.nextBoolean() ? "." + digits(scale) : "");
  }

  private String date() {
    return LocalDate.of(1, 1, 1).plusDays(random.nextInt(3_652_059)).toString();
  }

  private String time() {
    return LocalTime.ofSecondOfDay(random.nextInt(86_400)).format(DateTimeFormatter.ISO_LOCAL_TIME)
        + (random.nextBoolean() ? "." + digits(6) : "");
  }

  private Stream<String> anyRow() {
    byte[] bytes = new byte[random.nextInt(9)];
    random.nextBytes(bytes);
    return Stream.of(
        "" + (short) random.nextInt(),
        "" + random.nextInt(),
        "" + random.nextLong(),
        number(4, 3),
        number(9, 6),
        number(30, 30),
        number(9, 4),
        "" + random.nextBoolean(),
        date(),
        time(),
        date() + "T" + time(),
        date() + "T" + time(),
        date() + "T" + time() + "Z",
        new UUID(random.nextLong(), random.nextLong()).toString(),
        Base64.getEncoder().encodeToString(bytes),
        "é\t\\N\n" + digits(5),
        digits(5),
        "{\"a\":  1}",
        "[1,  2]");
  }

  private static void load(String name, Row values, int rowsAtOnce) {
    try (Session session = database.database().session()) {
      Table table = session.table(name).orElseThrow();
      int width = table.columns().size();
      for (int row = 0; row < ROWS; row += rowsAtOnce) {
        session.load(new Batch(name, table.columns(), values, width, row, row + rowsAtOnce));
      }
      session.commit();
    }
  }

  private static List<String> stored(String table) {
    return database.rows("SELECT t::text FROM " + table + " t ORDER BY ctid");
  }

  @Test
  void usualValuesAllGoInBinary() throws SQLException {
    database.sql(
        "CREATE DOMAIN code AS char(6)",
        """
        CREATE TABLE by_text (a int2, b int4, c int8, d float4, e float8, f numeric, g numeric(12, 2),
          h boolean, i date, j time, k timestamp, l timestamp(2), m timestamptz, n uuid, o bytea,
          p varchar(10), q code, r json, s jsonb)""",
        "CREATE TABLE by_binary (LIKE by_text)");
    Row values = new Row();
    for (int row = 0; row < ROWS; row++) {
      anyRow().forEach(value -> values.add(random.nextInt(20) == 0 ? null : value));
    }
    load("by_text", values, 10);
    try (Session session = database.database().session();
        Connection connection = DriverManager.getConnection(database.url())) {
      Table table = session.table("by_binary").orElseThrow();
      Batch all = new Batch("by_binary", table.columns(), values, values.size() / ROWS, 0, ROWS);
      assertThat(PostgresBinaryCopy.load(connection, all).from()).isEqualTo(ROWS);
    }
    assertThat(stored("by_binary")).containsExactlyInAnyOrderElementsOf(stored("by_text"));
  }

  private static Row withOneUnusual(String type, String usual, String unusual) {
    database.sql("DROP TABLE IF EXISTS t", "CREATE TABLE t (filler text, v " + type + ")");
    Row values = new Row();
    for (int row = 0; row < ROWS; row++) {
      values.add("x".repeat(100));
      values.add(row == ROWS / 2 ? unusual : usual);
    }
    return values;
  }

  @ParameterizedTest
  @CsvSource({
    "int8, 1, -9223372036854775808",
    "float4, 1, 16777217.5",
    "float8, 1, 0.30000000000000004",
    "float8, 1, 1E-300",
    "numeric, 1, NaN",
    "date, 2026-01-01, infinity",
    "date, 2026-01-01, 0044-03-15 BC",
    "time, 10:00:00, 24:00:00",
    "timestamp, 2026-01-01T10:00:00, 12026-01-01 10:00:00",
    "timestamptz, 2026-01-01T10:00:00Z, 2026-01-01T10:00:00+02"
  })
  void anUnusualValueGoesAsText(String type, String usual, String unusual) {
    load("t", withOneUnusual(type, usual, unusual), ROWS);
    assertThat(database.rows("SELECT count(*) FROM t")).containsExactly("" + ROWS);
    assertThat(database.rows("SELECT 1 FROM t WHERE v = '" + unusual + "'")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "int2, 1, 32768",
    "int4, 1, 1.5",
    "int8, 1, 9223372036854775808",
    "numeric(3), 1, 1000",
    "numeric, 1, 1.2.3",
    "varchar(2), a, abc",
    "date, 2026-01-01, 2026-02-29",
    "boolean, true, maybe"
  })
  void aWrongValueIsRefused(String type, String usual, String wrong) {
    Row values = withOneUnusual(type, usual, wrong);
    assertThatThrownBy(() -> load("t", values, ROWS)).hasMessageContaining("COPY t, line");
  }
}
