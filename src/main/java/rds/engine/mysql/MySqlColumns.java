package rds.engine.mysql;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rds.database.JdbcSession;
import rds.database.RowsRefused;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;

/** Changes a column on MySQL, which takes only a whole new definition. */
final class MySqlColumns {
  private MySqlColumns() {}

  static void alterType(JdbcSession session, Table table, TableColumn column, String type) {
    // The column keeps its own character set, and a TIMESTAMP its zone.
    String bare = type.replaceFirst(" CHARACTER SET.*", "");
    if (column.declared().startsWith("timestamp")) {
      bare = bare.replace("DATETIME", "TIMESTAMP");
    }
    modify(session, table, column, bare, rest -> rest);
  }

  /** The server shows NULL or NOT NULL right after the character set and the collation. */
  static void setNullable(JdbcSession session, Table table, TableColumn column, boolean nullable) {
    modify(
        session,
        table,
        column,
        column.declared(),
        rest ->
            rest.replaceFirst(
                "^((?: CHARACTER SET \\w+)?(?: COLLATE \\w+)?)(?: NOT NULL| NULL)?(?: DEFAULT NULL)?",
                nullable ? "$1 NULL" : "$1 NOT NULL"));
  }

  private static void modify(
      JdbcSession session,
      Table table,
      TableColumn column,
      String type,
      UnaryOperator<String> rest) {
    String modes = session.text("SELECT @@sql_mode");
    // Under other modes, such as ANSI, the definition shown lacks AUTO_INCREMENT and more.
    session.update("SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'");
    try {
      session.define(
          "ALTER TABLE %s MODIFY %s %s%s"
              .formatted(
                  table.sql(), column.sql(), type, rest.apply(afterType(session, table, column))));
    } finally {
      session.update("SET sql_mode = '" + modes + "'");
    }
  }

  /** The server shows each column on one line. */
  private static String afterType(JdbcSession session, Table table, TableColumn column) {
    String shown =
        session.jdbc().queryForObject("SHOW CREATE TABLE " + table.sql(), (r, n) -> r.getString(2));
    Matcher line =
        Pattern.compile(
                "\n  " + Pattern.quote(column.sql() + " " + column.declared()) + "([^\n]*?),?\n")
            .matcher(String.valueOf(shown));
    if (!line.find()) {
      throw new RowsRefused("the server does not show its definition");
    }
    return line.group(1);
  }
}
