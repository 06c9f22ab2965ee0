package rds.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import rds.testing.Engine;

/** How a benchmark's tables differ from the plain table of people. */
enum Shape {
  PEOPLE("people"),
  QUERY("people from a query, which is never skipped"),
  UUID_KEY("people with a uuid key"),
  COMPOSITE_KEY("people with a key of two columns"),
  UNINDEXED("people, with no index in the copy"),
  WIDE("rows of 200 columns"),
  LONG_TEXT("rows with 20 KB of text"),
  BLOBS("rows with 20 KB of random bytes"),
  MANY_TABLES("rows in each of 100 tables"),
  FAR("people, over a link with 100 ms of delay");

  /** A column's definition, and its value in terms of the row's number, g. */
  record Column(String definition, String value) {}

  final String words;

  Shape(String words) {
    this.words = words;
  }

  List<String> tables() {
    return this == MANY_TABLES
        ? IntStream.range(0, 100).mapToObj(i -> "people" + i).toList()
        : List.of("people");
  }

  String key() {
    return this == COMPOSITE_KEY ? "city, id" : "id";
  }

  List<Column> columns(Engine engine) {
    UnaryOperator<String> md5 =
        engine.pick("md5((%s)::text)", "md5(%s)", "lower(hex(randomblob(16)))", "")::formatted;
    List<Column> columns = new ArrayList<>();
    columns.add(
        this == UUID_KEY
            ? new Column(
                "id " + engine.pick("UUID", "CHAR(36)", "TEXT", ""),
                md5.apply("g") + engine.pick("::uuid", "", "", ""))
            : new Column(engine == Engine.SQLITE ? "id INTEGER" : "id BIGINT", "g"));
    columns.addAll(
        List.of(
            new Column("name TEXT NOT NULL", "concat('Person ', " + md5.apply("g") + ")"),
            new Column("email TEXT NOT NULL", "concat('user', g, '@example.org')"),
            new Column(
                "phone TEXT",
                "CASE WHEN g % 7 > 0 THEN concat('+1-555-', substr(concat(10000000 + g % 10000000), 2)) END"),
            new Column(
                this == COMPOSITE_KEY ? "city VARCHAR(20)" : "city TEXT",
                "CASE g % 6 WHEN 0 THEN 'Zürich' WHEN 1 THEN 'São Paulo' WHEN 2 THEN '東京'"
                    + " WHEN 3 THEN 'Oslo' WHEN 4 THEN 'Lagos' ELSE 'O''Fallon' END"),
            new Column("active BOOLEAN NOT NULL", "g % 3 > 0"),
            new Column("visits INTEGER NOT NULL", "g % 1000"),
            new Column("balance NUMERIC(12, 2) NOT NULL", "g % 100000 / 100.0"),
            new Column(
                "updated_at %s(6) NOT NULL"
                    .formatted(engine == Engine.MARIADB ? "DATETIME" : "TIMESTAMP"),
                engine.pick(
                    "timestamp '2026-01-01' + g * interval '1 second'",
                    "'2026-01-01' + INTERVAL g SECOND",
                    "datetime('2026-01-01', g || ' seconds')",
                    "")),
            new Column(
                "notes TEXT",
                "CASE WHEN g % 5 > 0 THEN concat('R&D <note> ', "
                    + md5.apply("g * 31")
                    + ") END")));
    switch (this) {
      case WIDE -> IntStream.range(10, 200).forEach(i -> columns.add(measure(i)));
      case LONG_TEXT -> columns.add(new Column("story TEXT", story(engine)));
      case BLOBS -> columns.add(photo(engine));
      default -> {}
    }
    return columns;
  }

  private static Column measure(int i) {
    return switch (i % 4) {
      case 0 -> new Column("c" + i + " INTEGER", "g * " + i + " % 100003");
      case 1 -> new Column("c" + i + " DOUBLE PRECISION", "g * " + i + " % 100003 / 8.0");
      case 2 -> new Column("c" + i + " VARCHAR(20)", "concat('code ', g * " + i + " % 1009)");
      default -> new Column("c" + i + " INTEGER", "CASE WHEN g % 4 = 0 THEN g END");
    };
  }

  private static String story(Engine engine) {
    String line = "'Caf\u00e9 & bar, as the report for this quarter says at some length, came to '";
    return engine
        .pick(
            "(SELECT string_agg(%s || md5((g + i)::text) || chr(10), '') FROM generate_series(1, 190) i)",
            "(SELECT group_concat(%s, md5(g + seq) SEPARATOR '\\n') FROM seq_1_to_190)",
            "(WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 190)"
                + " SELECT group_concat(%s || hex(randomblob(16 + 0 * (g + i))), char(10)) FROM s)",
            "")
        .formatted(line);
  }

  private static Column photo(Engine engine) {
    return new Column(
        engine == Engine.POSTGRES ? "photo BYTEA" : "photo BLOB",
        engine.pick(
            "(SELECT string_agg(sha512((g * 1000 + i)::text::bytea), '') FROM generate_series(1, 312) i)",
            "concat(" + String.join(", ", Collections.nCopies(20, "random_bytes(1000)")) + ")",
            "randomblob(20000)",
            ""));
  }
}
