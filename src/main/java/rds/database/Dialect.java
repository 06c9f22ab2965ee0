package rds.database;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Limit;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.engine.mysql.MySqlDialect;
import rds.engine.postgres.PostgresDialect;
import rds.engine.sqlite.SqliteDialect;
import rds.value.ValueType;

/** All that differs between engines. This class is standard SQL; the tuned engines refine it. */
public class Dialect {

  private final TypeMap types;
  private final RowTransfer transfer;

  public Dialect(TypeMap types, Function<TypeMap, RowTransfer> transfer) {
    this.types = types;
    this.transfer = transfer.apply(types);
  }

  static Dialect of(String url) {
    if (url.startsWith("jdbc:postgresql:")) {
      return new PostgresDialect();
    }
    if (url.startsWith("jdbc:mariadb:") || url.startsWith("jdbc:mysql:")) {
      return new MySqlDialect();
    }
    return url.startsWith("jdbc:sqlite:")
        ? new SqliteDialect()
        : new Dialect(new TypeMap(), types -> new RowTransfer(types, 0));
  }

  final TypeMap types() {
    return types;
  }

  final RowTransfer transfer() {
    return transfer;
  }

  public Catalog catalog(Session session) {
    return new Catalog(session);
  }

  // Connections

  public Optional<Driver> driver(String url, ClassLoader drivers) {
    for (Driver driver : ServiceLoader.load(Driver.class, drivers)) {
      try {
        if (driver.acceptsURL(url)) {
          return Optional.of(driver);
        }
      } catch (SQLException e) {
        // A driver that cannot read the URL is not the one.
      }
    }
    return Optional.empty();
  }

  public Map<String, String> driverSettings(String url) {
    return Map.of();
  }

  /** Whether a server may keep connections between sessions. */
  public boolean isPooled() {
    return true;
  }

  /** Whether a query may leave something behind in its session, such as a variable or a lock. */
  public boolean changesSession(String query) {
    return false;
  }

  /** Throws if the address no longer leads to the database that this session has open. */
  public void checkNotReplaced() {}

  /** Prepares a connection before any transaction. */
  public void setUp(Session session) {}

  public void cancel(Connection connection) throws SQLException {
    connection.abort(Runnable::run);
  }

  /** How many rows the last statement itself changed, given what the driver counted. */
  public long changed(Connection connection, int counted) throws SQLException {
    return counted;
  }

  /** A regular expression for the string literals and quoted names of users' SQL. */
  public String quoted() {
    return "'[^']*+'|\"[^\"]*+\"";
  }

  /** An expression's value as a text, to be compared with one that is {@link #exactly} so. */
  public String textOf(String expression) {
    return "RTRIM(CONCAT('', " + expression + "))";
  }

  /** A text that equals no other, whatever the collation of what it is compared with. */
  public String exactly(String text) {
    return text;
  }

  /** Whether any table may have {@link Table#heirs}, which is quicker to ask than of each. */
  public boolean hasHeirs(Session session) {
    return false;
  }

  /** What follows SELECT to read every column of this table. */
  public String allColumns(Session session, String table) {
    return "*";
  }

  // Transactions

  /** Starts a transaction that sees one state of the database. */
  public void beginSnapshot(Session session, boolean writes) {
    session.run(c -> c.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE));
  }

  /**
   * Starts a snapshot whose statements mark rows that its queries have read. They change no row
   * that the queries could not see, or else fail with an error that {@link #isConflict}.
   *
   * @param conflicted whether an earlier attempt has failed so
   */
  public void beginMarking(Session session, boolean conflicted) {
    beginSnapshot(session, true);
  }

  /** Whether a transaction failed only because of another, and may succeed if it starts again. */
  public boolean isConflict(DataAccessException error) {
    return SqlErrors.state(SqlErrors.cause(error)).startsWith("40");
  }

  /** Throws if a table that has been read did not show the rows of the snapshot. */
  public void checkSnapshot(Session session) {}

  /**
   * Starts a run's transaction, once no other run with this id has one, where the engine can tell.
   */
  public void beginRun(Session session, long id) {
    session.tables().stream()
        .filter(WorkTable.NAMES::isLeftover)
        .forEach(table -> session.update("DROP TABLE " + table));
  }

  /** Rolls a run's transaction back and starts another, before any other run with this id can. */
  public void restartRun(Session session, long id) {
    session.rollback();
    beginRun(session, id);
  }

  /** Runs statements that wait this long for a lock, in place of {@link Limit#LOCK_SECONDS}. */
  public void withLockWait(Session session, long seconds, Runnable statements) {
    statements.run();
  }

  /** Called before the run's first write, which is only to work tables unless {@code real}. */
  public void beginWrites(Session session, boolean real) {}

  /** Whether a writer locks out all others, and so must never wait for the network. */
  public boolean writerLocksAll() {
    return true;
  }

  public boolean ddlCommits() {
    return true;
  }

  /** Whether work tables can be made inside a transaction. */
  public boolean hasTemporaryTables() {
    return false;
  }

  /** Refuses a table whose changes could not be rolled back. */
  public void checkTransactional(Session session, Table table) {
    checkWritable(session);
  }

  /** These would take some standard statements, and store other values than they were given. */
  final void checkWritable(Session session) {
    if (session.product().matches("(?s)(Microsoft SQL Server|Oracle)\\b.*")) {
      throw Failure.wrong(
          "RDS can serve the tables of SQL Server and Oracle, but not store rows in them. Choose another <Database>.");
    }
  }

  /** Whether the error is about the rows, and not about the statement or the server. */
  public boolean blamesRows(SQLException error) {
    return SqlErrors.state(error).matches("(22|23|44|45).*");
  }

  public void release(Connection connection, Savepoint savepoint) throws SQLException {
    // Several drivers cannot, and none needs to.
  }

  /** Runs the DDL for a table of RDS's own, or says why the database must not have it. */
  public Optional<String> defineOwnTable(Session session, OwnTable table, Runnable ddl) {
    ddl.run();
    return Optional.empty();
  }

  public CommitMarks marks(Session session) {
    return new CommitMarks(session);
  }

  /** The type as which a column's values are read and written back without any change. */
  public ValueType verbatim(TableColumn column) {
    return column.type();
  }

  /** Gives a column a type that holds all of its values, and keeps the rest of its definition. */
  public void alterType(Session session, Table table, TableColumn column, String type) {
    session.define(
        "ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s"
            .formatted(table.sql(), column.sql(), type));
  }

  // Work tables

  public void create(Session session, WorkTable work) {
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

  /** Called when a work table has been filled, before it is joined. */
  public void filled(Session session, WorkTable work) {}

  /** Called before a work table is searched by number again and again. */
  public void searching(Session session, WorkTable work) {}

  // Statements

  /** A condition that two values of this type differ at all, if SQL can be trusted to tell. */
  public Optional<String> differs(ValueType type, String a, String b) {
    return Optional.empty();
  }

  /** What follows FROM, in a form that is linear without an index on the table. */
  public String from(Join join) {
    return join.table() + ", " + join.workWhere();
  }

  /**
   * What ends a query so that it locks the rows that it reads of this table.
   *
   * @param keys whether no other row may come to refer to them either
   */
  public String locking(Session session, Table table, boolean keys) {
    return "";
  }

  /** A parameter that can be compared with the column. */
  public Query.Parameter comparand(TableColumn column, String text) {
    return new Query.Parameter(column.type(), text);
  }

  public final String insert(String table, List<TableColumn> columns) {
    return transfer.into(table, columns);
  }

  /** Sets each quoted column to its expression. */
  public String update(Join join, Map<String, String> values) {
    return "UPDATE %s SET (%s) = (SELECT %s FROM %s) WHERE EXISTS (SELECT 1 FROM %4$s)"
        .formatted(
            join.table(),
            String.join(", ", values.keySet()),
            String.join(", ", values.values()),
            join.workWhere());
  }

  /** What follows CREATE TABLE ... AS, to take a query's columns but not its rows. */
  public String noRowsOf(String query) {
    return "(" + query + ") WITH NO DATA";
  }

  public String delete(Join join) {
    return "DELETE FROM %s WHERE EXISTS (SELECT 1 FROM %s)"
        .formatted(join.table(), join.workWhere());
  }

  /** Moves the column's generator past the ids that were copied into it. */
  public void advanceIdentity(Session session, Table table, TableColumn column) {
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

  public static String assignments(Map<String, String> values) {
    return values.entrySet().stream()
        .map(set -> set.getKey() + " = " + set.getValue())
        .collect(joining(", "));
  }
}
