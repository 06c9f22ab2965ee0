package rds.engine.sqlite;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import rds.SqlLexer;
import rds.database.JdbcSession;
import rds.database.ReplicatedWrites;
import rds.database.RowsRefused;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;

/**
 * Changes a column's declared type on SQLite, which has no statement for it. Its manual allows
 * editing the stored definition where that affects no stored value, so the affinity stays.
 */
final class SqliteColumns {
  /** An unquoted name may hold any sign beyond ASCII. */
  private static final String BARE_NAME = "[\\w$\\P{ASCII}]++";

  private SqliteColumns() {}

  static void alterType(
      JdbcSession session, SqlLexer lexer, Table table, TableColumn column, String type) {
    if (!session.replication().equals(ReplicatedWrites.NONE)) {
      throw new RowsRefused("the table is shared");
    }
    boolean integer = SqliteTypes.affinity(column.declared()).equals("INTEGER");
    if (integer && (table.primaryKey().contains(column.name()) || isStrict(session, table))) {
      throw new RowsRefused("SQLite keeps such a column an integer");
    }
    String declared = type;
    if (type.matches("NUMERIC.*|DECIMAL.*")) {
      String name = integer ? "NUMERIC" : column.declared().replaceFirst("(?s)\\s*\\(.*", "");
      declared = name + type.replaceFirst("\\w+", "");
    }
    String where = " WHERE type = 'table' AND name = ?";
    String definition =
        requireNonNull(session.text("SELECT sql FROM sqlite_master" + where, table.name()));
    int at = typeAt(lexer.with(SqlLexer.Kind.WORD, BARE_NAME), table, column, definition);
    long version = session.count("PRAGMA schema_version");
    session.update("PRAGMA writable_schema = ON");
    try {
      session
          .jdbc()
          .update(
              "UPDATE sqlite_master SET sql = ?" + where,
              definition.substring(0, at)
                  + declared
                  + definition.substring(at + column.declared().length()),
              table.name());
      session.update("PRAGMA schema_version = " + (version + 1));
    } finally {
      session.define("PRAGMA writable_schema = RESET");
    }
    // Reads the new definition while a mistake in it can still be rolled back.
    session.table(table.name());
  }

  private static boolean isStrict(JdbcSession session, Table table) {
    return session.anyRow("SELECT 1 FROM pragma_table_list(?) WHERE strict", table.name());
  }

  /** Columns come first in a definition, in their order, and each with its name before its type. */
  private static int typeAt(SqlLexer lexer, Table table, TableColumn column, String definition) {

    int wanted = table.columns().indexOf(column);
    int depth = 0;
    int columns = 0;
    int words = 0;
    for (SqlLexer.Token token : lexer.tokens(definition)) {
      if (token.kind() == SqlLexer.Kind.SPACE || token.kind() == SqlLexer.Kind.COMMENT) {
        continue;
      }
      if (depth == 1 && columns == wanted && ++words == 2) {
        String rest = definition.substring(token.start()).toUpperCase(Locale.ROOT);
        if (rest.startsWith(column.declared().toUpperCase(Locale.ROOT))) {
          return token.start();
        }
      }
      depth += token.text().equals("(") ? 1 : token.text().equals(")") ? -1 : 0;
      columns += depth == 1 && token.text().equals(",") ? 1 : 0;
    }
    throw new RowsRefused("its type cannot be found in the table's definition");
  }
}
