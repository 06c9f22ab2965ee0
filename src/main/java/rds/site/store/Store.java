package rds.site.store;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import rds.Cure;
import rds.Failure;
import rds.database.SqlErrors;

/**
 * The site's own tables, in SQLite or PostgreSQL, which its commands and servers share. Every
 * statement is short, and means the same on both. What goes wrong is thrown as a {@link Failure}.
 */
public final class Store implements AutoCloseable {
  static final String MIGRATIONS = "rds/site/migrations";

  /** The last migration. A store carries it too, so that most starts never load Flyway. */
  public static final int VERSION = 5;

  private final DataSource source;
  private final Semaphore turns;
  private final Engine engine;
  private final Runnable closer;

  @SuppressWarnings("ThreadLocalUsage") // It is emptied after each use.
  private final ThreadLocal<Use> current = new ThreadLocal<>();

  /** The connection that a thread has, which statements inside its work use too. */
  private static final class Use {
    final JdbcTemplate jdbc;
    boolean inTransaction;

    Use(Connection connection) {
      jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
      jdbc.setFetchSize(1000);
    }
  }

  /**
   * What differs between the engines.
   *
   * @param threads how many may use the source at once
   * @param begin starts a transaction, and keeps other transactions out
   * @param hurry keeps commits from waiting for the disk, until {@code unhurry}
   */
  record Engine(int threads, String begin, String hurry, String unhurry) {}

  Store(DataSource source, Engine engine, Runnable closer) {
    this.source = source;
    this.turns = new Semaphore(engine.threads());
    this.engine = engine;
    this.closer = closer;
  }

  /** Whether the store in this place needs migrating. A newer one is refused. */
  public static boolean isOld(long version, Object place) {
    if (version > VERSION) {
      throw Failure.wrong(place + " was written by a newer RDS. Upgrade this one.");
    }
    return version < VERSION;
  }

  public DataSource source() {
    return source;
  }

  public <T> List<T> list(String sql, RowMapper<T> mapper, @Nullable Object... values) {
    return connected(use -> use.jdbc.query(sql, mapper, bound(values)));
  }

  public <T> Optional<T> first(String sql, RowMapper<T> mapper, @Nullable Object... values) {
    return list(sql, mapper, values).stream().findFirst();
  }

  /** The first value of a statement that gives a row. */
  public long number(String sql, @Nullable Object... values) {
    return first(sql, (row, n) -> row.getLong(1), values).orElseThrow();
  }

  public int update(String sql, @Nullable Object... values) {
    return connected(use -> use.jdbc.update(sql, bound(values)));
  }

  /**
   * Hands over each row as it comes. Only in a {@link #snapshot} does PostgreSQL hold them back.
   */
  public void scan(String sql, RowCallbackHandler reader) {
    connected(
        use -> {
          use.jdbc.query(sql, reader);
          return true;
        });
  }

  /**
   * An update, outside any transaction, that a power cut may lose. It does not wait for the disk.
   */
  public void jot(String sql, @Nullable Object... values) {
    connected(
        use -> {
          use.jdbc.execute(engine.hurry());
          try {
            return update(sql, values);
          } finally {
            use.jdbc.execute(engine.unhurry());
          }
        });
  }

  public void batch(String sql, List<@Nullable Object[]> rows) {
    connected(use -> use.jdbc.batchUpdate(sql, rows.stream().map(Store::bound).toList()));
  }

  /** Does the work whole or not at all, and keeps other transactions out from its start. */
  public <T> T transaction(Supplier<T> work) {
    return connected(use -> use.inTransaction ? work.get() : transaction(use, work));
  }

  public void atomically(Runnable work) {
    transaction(
        () -> {
          work.run();
          return true;
        });
  }

  /** Lets the work read the store as it is at one moment. It keeps no writer waiting. */
  public void snapshot(Runnable work) {
    connected(
        use ->
            use.jdbc.execute(
                (Connection connection) -> {
                  // The pool ends the transaction, and puts these settings back.
                  connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
                  connection.setAutoCommit(false);
                  work.run();
                  return true;
                }));
  }

  private <T> T transaction(Use use, Supplier<T> work) {
    use.inTransaction = true;
    try {
      use.jdbc.execute(engine.begin());
      T result = work.get();
      use.jdbc.execute("COMMIT");
      return result;
    } catch (RuntimeException | Error e) {
      try {
        use.jdbc.execute("ROLLBACK");
      } catch (DataAccessException alreadyRolledBack) {
        e.addSuppressed(alreadyRolledBack);
      }
      throw e;
    } finally {
      use.inTransaction = false;
    }
  }

  private <T> T connected(Function<Use, T> work) {
    Use outer = current.get();
    if (outer != null) {
      return work.apply(outer);
    }
    turns.acquireUninterruptibly();
    try (Connection connection = source.getConnection()) {
      Use use = new Use(connection);
      current.set(use);
      return work.apply(use);
    } catch (SQLException e) {
      throw SqlErrors.failure(
          "Cannot reach the site's store", new CannotGetJdbcConnectionException("", e));
    } catch (DataAccessException e) {
      throw SqlErrors.failure("The site's store failed", e);
    } finally {
      current.remove();
      turns.release();
    }
  }

  public static @Nullable Long nullableLong(ResultSet row, String column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? null : value;
  }

  public static @Nullable Instant nullableInstant(ResultSet row, String column)
      throws SQLException {
    Long millis = nullableLong(row, column);
    return millis == null ? null : Instant.ofEpochMilli(millis);
  }

  /** The failure in a row's columns "error" and "cure", if it has one. */
  public static @Nullable Failure failure(ResultSet row, Failure.Kind kind) throws SQLException {
    String error = row.getString("error");
    String[] cure = Objects.toString(row.getString("cure"), "").split("\n", 3);
    return error == null
        ? null
        : new Failure(
            kind,
            error,
            null,
            cure.length < 3 ? null : Cure.Action.valueOf(cure[0]).of(cure[1], cure[2]));
  }

  public static Instant instant(ResultSet row, String column) throws SQLException {
    return Instant.ofEpochMilli(row.getLong(column));
  }

  private static @Nullable Object[] bound(@Nullable Object[] values) {
    @Nullable Object[] bound = values.clone();
    for (int i = 0; i < bound.length; i++) {
      if (bound[i] instanceof Instant instant) {
        bound[i] = instant.toEpochMilli();
      } else if (bound[i] instanceof Cure cure) {
        bound[i] =
            cure.action()
                + "\n"
                + cure.subject().replaceAll("\\p{Cntrl}", " ")
                + "\n"
                + cure.command();
      } else if (bound[i] instanceof Enum<?> constant) {
        bound[i] = constant.name();
      } else if (bound[i] instanceof String text) {
        // A bad row's key may hold this character, and PostgreSQL's text cannot.
        bound[i] = text.replace('\0', '\uFFFD');
      }
    }
    return bound;
  }

  @Override
  public void close() {
    turns.acquireUninterruptibly();
    try {
      closer.run();
    } finally {
      turns.release();
    }
  }
}
