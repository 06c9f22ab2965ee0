package rds.engine.sqlite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConnection;
import rds.SqlLexer;
import rds.database.Catalog;
import rds.database.Dialect;
import rds.database.Enforcement;
import rds.database.JdbcSession;
import rds.database.Join;
import rds.database.ReplicatedWrites;
import rds.database.RowLocator;
import rds.database.RowPairing;
import rds.database.RowTransfer;
import rds.database.TypeMap;
import rds.database.WorkTable;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.value.FieldType;
import rds.value.ValueType;

/** SQLite's SQL. One session writes at a time. */
final class SqliteDialect extends Dialect {
  private static final SqlLexer LEXER =
      SqlLexer.STANDARD.with(SqlLexer.Kind.QUOTED, SqlLexer.BACKTICKS, SqlLexer.BRACKETS);

  /** Too big, constraint, and type mismatch. */
  private static final Set<Integer> ROW_ERRORS = Set.of(18, 19, 20);

  private final SqliteTypes types;
  private final SqliteConflicts conflicts;
  private @Nullable SqliteFile file;

  SqliteDialect(JdbcSession session) {
    this(session, new SqliteTypes(), new SqliteConflicts(session));
  }

  private SqliteDialect(JdbcSession session, SqliteTypes types, SqliteConflicts conflicts) {
    super(session, LEXER, types, any -> new Inserts(types, conflicts));
    this.types = types;
    this.conflicts = conflicts;
  }

  @Override
  protected Enforcement newEnforcement() {
    return new SqliteEnforcement(session);
  }

  @Override
  protected Catalog newCatalog() {
    return new SqliteCatalog(session);
  }

  /** SQLite has resolved any links in the path. */
  @Override
  public String location() {
    return "jdbc:sqlite:" + requireNonNull(file).path();
  }

  @Override
  public boolean isSameDatabase(Dialect other) {
    Object identity = requireNonNull(file).identity();
    return super.isSameDatabase(other)
        || (identity != null
            && identity.equals(requireNonNull(((SqliteDialect) other).file).identity()));
  }

  @Override
  public void checkNotReplaced() {
    requireNonNull(file).checkNotReplaced();
  }

  @Override
  public void alterType(Table table, TableColumn column, String type) {
    SqliteColumns.alterType(session, LEXER, table, column, type);
  }

  @Override
  public void setUp() {
    file = SqliteFile.of(session);

    session.update("PRAGMA foreign_keys = ON");
    session.update("PRAGMA cache_size = -32000");
    if (session.count("PRAGMA application_id") == ReplicatedWrites.MARK) {
      session.update("PRAGMA query_only = ON");
    }
    types.encoding(String.valueOf(session.text("PRAGMA encoding")));
  }

  @Override
  public void cancel(Connection connection) throws SQLException {
    connection.unwrap(SQLiteConnection.class).getDatabase().interrupt();
  }

  /** The driver counts what triggers and cascades change too. */
  @Override
  public long changed(Connection connection, int counted) throws SQLException {
    return connection.unwrap(SQLiteConnection.class).getDatabase().changes();
  }

  @Override
  public String textOf(String expression) {
    return "CAST(" + expression + " AS TEXT)";
  }

  @Override
  public String exactly(String text) {
    return "(" + text + " COLLATE BINARY)";
  }

  /** Until it has read something, a connection describes queries by the schema that it last saw. */
  @Override
  public void beginSnapshot(boolean writes) {
    beginWrites(writes);
    session.count("SELECT count(*) FROM (SELECT 1 FROM sqlite_master LIMIT 1)");
  }

  /** Writers take turns anyway. Until then, reads hold their locks no longer than they last. */
  @Override
  public void beginRun(long id) {
    session.replication().beginRun();
    session.run(c -> c.setAutoCommit(true));
  }

  /**
   * A transaction that has read cannot wait for the write lock, so this one starts by taking it.
   */
  @Override
  public void beginWrites(boolean real) {
    checkNotReplaced();
    session.run(c -> c.setAutoCommit(false));
    session
        .replication()
        .beginWrites(
            real,
            () -> {
              if (real) {
                session.update("COMMIT");
                session.update("BEGIN IMMEDIATE");
              }
            });
  }

  @Override
  public boolean writerLocksAll() {
    return true;
  }

  @Override
  public Optional<UnaryOperator<String>> sortableTime() {
    return Optional.of(time -> "strftime('%Y-%m-%d %H:%M:%f', " + time + ")");
  }

  @Override
  public boolean ddlCommits() {
    return false;
  }

  @Override
  public boolean blamesRows(SQLException error) {
    return ROW_ERRORS.contains(error.getErrorCode());
  }

  @Override
  public void create(WorkTable work) {
    StringJoiner columns = new StringJoiner(", ");
    for (int i = 0; i < work.copied().size(); i++) {
      TableColumn column = work.copied().get(i);
      columns.add(
          WorkTable.column(i)
              + " "
              + SqliteTypes.affinity(column.declared())
              + (i < work.keys() ? collation(work.like(), column) : ""));
    }
    columns.add(WorkTable.NUMBER + " INTEGER PRIMARY KEY").add(WorkTable.NOTE);
    session.update("CREATE TEMPORARY TABLE %s (%s)".formatted(work.name(), columns));
    session.onClose("DROP TABLE IF EXISTS " + work.name());
  }

  /** No pragma gives a column's collation, but a compound query takes on its first part's. */
  private String collation(Table table, TableColumn column) {
    String distinct =
        "SELECT count(*) FROM (SELECT %s FROM %s WHERE 0 UNION VALUES ('a'), ('A'), ('a '), ('a  '))";
    long kept = session.count(distinct.formatted(column.sql(), table.sql()));
    return kept == 3 ? " COLLATE NOCASE" : kept == 2 ? " COLLATE RTRIM" : "";
  }

  @Override
  public void filled(WorkTable work) {
    if (work.keys() > 0) {
      session.update(
          "CREATE INDEX IF NOT EXISTS %s_k ON %1$s (%s)".formatted(work.name(), work.keyList()));
    }
  }

  @Override
  public Optional<String> differs(ValueType type, String a, String b) {
    String values = "%1$s IS NOT %2$s COLLATE BINARY";
    // SQLite takes 1 and 1.0 for equal.
    String classes = "(" + values + " OR typeof(%1$s) <> typeof(%2$s))";
    return Optional.of((type.isLiteral() ? classes : values).formatted(a, b));
  }

  @Override
  public String from(Join join) {
    String work = join.work() + " " + Join.WORK;
    return (join.indexed()
            ? work + " CROSS JOIN " + join.table()
            : join.table() + " CROSS JOIN " + work)
        + " WHERE "
        + join.condition();
  }

  @Override
  public String update(Join join, Map<String, String> values) {
    return "UPDATE %s%s SET %s FROM %s"
        .formatted(
            conflicts.clause(join.table()), join.table(), assignments(values), join.workWhere());
  }

  /** With EXISTS alone, SQLite would read the whole table to delete one row. */
  @Override
  public String delete(Join join) {
    String staged =
        IntStream.range(0, join.key().size()).mapToObj(WorkTable::column).collect(joining(", "));
    return "%s AND (%s) IN (SELECT %s FROM %s)"
        .formatted(super.delete(join), String.join(", ", join.key()), staged, join.work());
  }

  @Override
  public boolean hasLiterals() {
    return true;
  }

  /** Any column may hold any text, such as a date in its application's own spelling. */
  @Override
  public ValueType verbatim(TableColumn column) {
    boolean kept =
        column.type().isLiteral()
            || column.type().family() == FieldType.NUMBER
            || SqliteTypes.affinity(column.declared()).matches("BLOB|TEXT")
            || column.type().isBinary();
    return kept ? column.type() : ValueType.of(ValueType.Kind.ANY);
  }

  @Override
  public String noRowsOf(String query) {
    return "SELECT * FROM (" + query + ") rds_q LIMIT 0";
  }

  private static final class Inserts extends RowTransfer {
    private final SqliteConflicts conflicts;

    Inserts(TypeMap types, SqliteConflicts conflicts) {
      super(types, 500);
      this.conflicts = conflicts;
    }

    @Override
    public PreparedStatement returning(Connection connection, String insert, TableColumn key)
        throws SQLException {
      return connection.prepareStatement(insert + " RETURNING " + key.sql());
    }

    @Override
    public String into(String table, List<TableColumn> columns) {
      return "INSERT " + conflicts.clause(table) + "INTO " + table + list(columns);
    }
  }

  @Override
  public Optional<RowLocator> rowLocator() {
    return Optional.of(
        RowLocator.of("_rowid_", ids -> "_rowid_ IN (" + String.join(", ", ids) + ")"));
  }

  @Override
  public Optional<RowPairing> rowPairing() {
    return Optional.of(
        RowPairing.of(
            "_rowid_",
            columns ->
                columns.stream()
                    .map(column -> "quote(" + column.sql() + ")")
                    .collect(joining(" || ',' || "))));
  }
}
