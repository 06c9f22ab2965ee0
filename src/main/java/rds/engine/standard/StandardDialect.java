package rds.engine.standard;

import java.sql.Connection;
import java.sql.Savepoint;
import rds.Failure;
import rds.SqlLexer;
import rds.database.Catalog;
import rds.database.Dialect;
import rds.database.JdbcSession;
import rds.database.RowTransfer;
import rds.database.WorkTable;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;

/** Assumes the least of a database: that DDL commits, and that there are no temporary tables. */
final class StandardDialect extends Dialect {
  StandardDialect(JdbcSession session) {
    super(session, SqlLexer.STANDARD, new StandardTypes(), types -> new RowTransfer(types, 0));
  }

  @Override
  public boolean writerLocksAll() {
    return true;
  }

  @Override
  public boolean ddlCommits() {
    return true;
  }

  @Override
  public boolean hasTemporaryTables() {
    return false;
  }

  /** These would take some standard statements, and store other values than they were given. */
  @Override
  public void checkWritable() {
    if (session.product().matches("(?s)(Microsoft SQL Server|Oracle)\\b.*")) {
      throw Failure.wrong(
          "RDS can serve the tables of SQL Server and Oracle, but not store rows in them. Choose another <Database>.");
    }
  }

  /** Several drivers cannot, and none needs to. */
  @Override
  public void release(Connection connection, Savepoint savepoint) {}

  /** A bit is a number, and SQL Server has no FALSE. */
  @Override
  public String isTrue(TableColumn flag) {
    return flag.declared().equals("bit") ? flag.sql() + " <> 0" : super.isTrue(flag);
  }

  @Override
  public void beginRun(long id) {
    session.tables().stream()
        .filter(WorkTable.NAMES::isLeftover)
        .forEach(table -> session.update("DROP TABLE " + table));
  }

  @Override
  public void create(WorkTable work) {
    session.requireDdlPhase();
    String note = "CAST(NULL AS VARCHAR(" + (work.copied().size() + WorkTable.NOTED_KEY) + "))";
    session.update(
        "CREATE TABLE %s AS (%s) WITH NO DATA"
            .formatted(work.name(), work.shape("CAST(0 AS INTEGER)", note)));
    session.onClose("DROP TABLE " + work.name());
    session.update("CREATE INDEX %s_n ON %1$s (%s)".formatted(work.name(), WorkTable.NUMBER));
    if (work.keys() > 0) {
      session.update("CREATE INDEX %s_k ON %1$s (%s)".formatted(work.name(), work.keyList()));
    }
  }

  @Override
  public void advanceIdentity(Table table, TableColumn column) {
    long next =
        1
            + session.count(
                "SELECT COALESCE(MAX(%s), 0) FROM %s".formatted(column.sql(), table.sql()));
    // Of the engines that we know, only H2 leaves its generator behind, and says where it stands.
    if (session.product().startsWith("H2")) {
      String base =
          "SELECT MAX(IDENTITY_BASE) FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = ? AND COLUMN_NAME = ?";
      Long stands = session.jdbc().queryForObject(base, Long.class, table.name(), column.name());
      if (stands != null && stands < next) {
        session.onClose(
            "ALTER TABLE %s ALTER COLUMN %s RESTART WITH %d"
                .formatted(table.sql(), column.sql(), next));
      }
    }
  }

  @Override
  public String textOf(String expression) {
    return "RTRIM(CONCAT('', " + expression + "))";
  }

  /** Some of these databases imitate PostgreSQL's catalog. */
  @Override
  protected Catalog newCatalog() {
    return new Catalog(session) {
      @Override
      protected boolean isSystemSchema(String schema) {
        return schema.matches("(?i)pg_.*") || super.isSystemSchema(schema);
      }
    };
  }
}
