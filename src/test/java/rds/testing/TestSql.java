package rds.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewords the tests' own SQL for an engine that lacks some of its forms. */
final class TestSql {
  private static final Pattern INSERT = Pattern.compile("(?s)(INSERT INTO .*? VALUES )(\\(.*\\))");
  private static final Pattern IDENTITY =
      Pattern.compile("GENERATED (?:ALWAYS|BY DEFAULT) AS IDENTITY(?: \\(START WITH (\\d+)\\))?");
  private static final Pattern START = Pattern.compile("(?<=START WITH )\\d+");

  private TestSql() {}

  /** The statements that do what this one does elsewhere. */
  static List<String> statements(Engine engine, String sql) {
    String own = reworded(engine, sql);
    Matcher insert = INSERT.matcher(own);
    if (engine == Engine.FIREBIRD && insert.matches()) {
      return rows(insert.group(2)).stream().map(row -> insert.group(1) + row).toList();
    }
    if (engine == Engine.DUCKDB && IDENTITY.matcher(own).find()) {
      String ids = "ids_" + own.split("[ (]", -1)[2];
      Matcher identity = IDENTITY.matcher(own);
      String start = identity.results().findFirst().map(it -> it.group(1)).orElse("1");
      return List.of(
          "CREATE OR REPLACE SEQUENCE %s START %s".formatted(ids, start),
          identity.replaceAll("DEFAULT nextval('" + ids + "')"));
    }
    return List.of(own);
  }

  static String reworded(Engine engine, String sql) {
    return switch (engine) {
      case MARIADB -> sql.replace('"', '`');
      case DERBY ->
          plain(sql)
              .replaceAll("\\bX'\\w*'", "CAST($0 AS BLOB)")
              .replaceAll("VARBINARY(\\(\\d+\\))", "VARCHAR$1 FOR BIT DATA");
      case FIREBIRD ->
          plain(sql)
              .replace("CLOB", "BLOB SUB_TYPE TEXT")
              .replaceAll("DECIMAL\\([23]\\d", "DECIMAL(18")
              .replaceAll("VARBINARY(\\(\\d+\\))", "VARCHAR$1 CHARACTER SET OCTETS")
              .replaceAll("(:\\d\\d\\.\\d{3})\\d\\d(\\d')", "$1$2")
              .replace("DROP COLUMN", "DROP")
              .replace("ADD COLUMN", "ADD")
              .replaceAll("VARCHAR_IGNORECASE([^,]*)", "VARCHAR$1 COLLATE UNICODE_CI")
              // Its first id is the one after that.
              .transform(
                  it -> START.matcher(it).replaceAll(n -> "" + (Long.parseLong(n.group()) - 1)));
      case DUCKDB ->
          sql.replaceAll("\\bX'(\\w*)'", "unhex('$1')")
              .replace("CLOB", "TEXT")
              .replaceAll("VARBINARY\\(\\d+\\)", "BLOB")
              .replaceAll("VARCHAR_IGNORECASE\\(\\d+\\)", "VARCHAR COLLATE NOCASE");
      default -> sql;
    };
  }

  private static String plain(String sql) {
    return sql.replaceAll("(TIMESTAMP|TIME)\\(\\d\\)", "$1")
        .replace("TIMESTAMP NULL", "TIMESTAMP")
        .replace("ALWAYS AS IDENTITY", "BY DEFAULT AS IDENTITY")
        .replaceAll("\\bUUID\\b", "CHAR(36)")
        .replaceAll("LIMIT (\\d+)", "FETCH FIRST $1 ROWS ONLY");
  }

  private static List<String> rows(String values) {
    List<String> rows = new ArrayList<>();
    boolean quoted = false;
    for (int i = 0, depth = 0, start = 0; i < values.length(); i++) {
      char next = values.charAt(i);
      quoted ^= next == '\'';
      if (!quoted && next == '(' && depth++ == 0) {
        start = i;
      } else if (!quoted && next == ')' && --depth == 0) {
        rows.add(values.substring(start, i + 1));
      }
    }
    return rows;
  }
}
