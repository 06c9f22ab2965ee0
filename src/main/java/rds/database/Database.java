package rds.database;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.util.ConcurrentReferenceHashMap;
import rds.Failure;
import rds.database.schema.Table;

/** A JDBC data source, opened with the driver settings that keep values exact. */
public final class Database implements AutoCloseable {
  private static final Duration POOL_WAIT = Duration.ofSeconds(10);

  private final String label;
  private final DataSource source;
  private final JdbcSession.Work discard;
  private final Runnable closer;
  private final Function<Session, ReplicatedWrites> replication;
  private final Map<String, Table> describedTables = new ConcurrentReferenceHashMap<>();

  private Database(
      String label,
      DataSource source,
      JdbcSession.Work discard,
      Runnable closer,
      Function<Session, ReplicatedWrites> replication) {
    this.discard = discard;
    this.replication = replication;
    this.label = label;
    this.source = source;
    this.closer = closer;
  }

  /** Connects anew for each session, which suits a command. */
  public static Database direct(Address address, ClassLoader drivers) {
    return direct(DriverSource.of(address, drivers));
  }

  public static Database direct(DriverSource source) {
    return new Database(
        source.address().toString(),
        source,
        Connection::close,
        () -> {},
        any -> ReplicatedWrites.NONE);
  }

  /** Keeps up to this many connections, and makes none until one is needed. */
  public static Database pooled(Address address, ClassLoader drivers, int size) {
    if (!DatabaseEngine.of(address.url()).isPooled()) {
      return direct(address, drivers);
    }
    HikariDataSource pool = new CheckedPool();
    pool.setDataSource(DriverSource.of(address, drivers));
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(0);
    pool.setExceptionOverride(new KeptAfterRefusals());
    pool.setConnectionTimeout(POOL_WAIT.toMillis());
    return new Database(
        address.toString(), pool, pool::evictConnection, pool::close, any -> ReplicatedWrites.NONE);
  }

  /** Uses a program's own data source, which stays the program's to close. */
  public static Database of(DataSource source) {
    JdbcSession.Work discard =
        source instanceof HikariDataSource pool ? pool::evictConnection : Database::abort;
    return new Database("the database", source, discard, () -> {}, any -> ReplicatedWrites.NONE);
  }

  /** JDBC's way to end the connection behind a pool's proxy. */
  private static void abort(Connection connection) throws SQLException {
    try (connection) {
      connection.abort(Runnable::run);
    }
  }

  /** The same database, with each session's writes handed over. */
  public Database through(Function<Session, ReplicatedWrites> each) {
    return new Database(label, source, discard, closer, each);
  }

  /** What connects to it outside any pool; empty for a program's own data source. */
  public Optional<DriverSource> driver() {
    DataSource plain = source instanceof CheckedPool pool ? pool.getDataSource() : source;
    return plain instanceof DriverSource driver ? Optional.of(driver) : Optional.empty();
  }

  /** A connection of its own, in a transaction that only {@link Session#commit} commits. */
  public Session session() {
    try {
      return Session.on(source.getConnection(), discard, describedTables, replication);
    } catch (SQLException e) {
      throw Failure.passing("Cannot connect to %s: %s".formatted(label, SqlErrors.text(e)), e);
    }
  }

  @Override
  public void close() {
    closer.run();
  }

  /**
   * Hikari takes "feature not supported" for a broken connection, and closes it in mid-transaction.
   * It only refuses one statement, such as a new type for a column that a view uses.
   */
  private static final class KeptAfterRefusals implements SQLExceptionOverride {
    @java.lang.Override
    public SQLExceptionOverride.Override adjudicate(SQLException error) {
      return "0A000".equals(error.getSQLState())
          ? SQLExceptionOverride.Override.DO_NOT_EVICT
          : SQLExceptionOverride.Override.CONTINUE_EVICT;
    }
  }

  /** Hikari trusts a connection that was returned a moment ago, even one that died in use. */
  private static final class CheckedPool extends HikariDataSource {
    @Override
    public Connection getConnection() throws SQLException {
      Connection connection = borrow();
      for (int i = 0;
          i < getMaximumPoolSize() && !connection.isValid((int) POOL_WAIT.toSeconds());
          i++) {
        evictConnection(connection);
        connection = borrow();
      }
      return connection;
    }

    /**
     * Hikari hides a refused login behind its time-out, so an empty pool first tries one itself.
     */
    private Connection borrow() throws SQLException {
      if (isRunning() && getHikariPoolMXBean().getTotalConnections() == 0) {
        getDataSource().getConnection().close();
      }
      return super.getConnection();
    }
  }
}
