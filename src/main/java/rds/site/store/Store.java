package rds.site.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionTemplate;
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
  public static final int VERSION = 7;

  private final DataSource source;
  private final Engine engine;
  private final Runnable closer;
  private final JdbcTemplate jdbc;
  private final TransactionTemplate transactions;
  private final TransactionTemplate snapshots;

  /** Held for each use of the store. It keeps other threads out only of a single connection. */
  private final Lock turn;

  /**
   * What differs between the engines.
   *
   * @param lock the first statement of a transaction, which keeps other transactions out
   * @param syncOff keeps commits from waiting for the disk, until {@code syncOn}
   */
  record Engine(boolean pooled, String lock, String syncOff, String syncOn) {}

  Store(DataSource source, Engine engine, Runnable closer) {
    this.source = source;
    this.engine = engine;
    this.closer = closer;
    turn = engine.pooled() ? new ReentrantReadWriteLock().readLock() : new ReentrantLock();
    jdbc = new JdbcTemplate(source);
    jdbc.setFetchSize(1000);
    transactions = new TransactionTemplate(new StoreTransactionManager(source));
    snapshots = new TransactionTemplate(new StoreTransactionManager(source));
    snapshots.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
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

  /** The mapper must not use the store, which would take a second connection from the pool. */
  public <T> List<T> list(String sql, RowMapper<T> mapper, @Nullable Object... values) {
    return use(() -> jdbc.query(sql, mapper, bound(values)));
  }

  public <T> Optional<T> first(String sql, RowMapper<T> mapper, @Nullable Object... values) {
    return list(sql, mapper, values).stream().findFirst();
  }

  /** The first column of each row. */
  public List<String> texts(String sql, @Nullable Object... values) {
    return list(sql, (row, n) -> row.getString(1), values);
  }

  /** The first column of each row, with 0 for NULL. */
  public List<Long> numbers(String sql, @Nullable Object... values) {
    return list(sql, (row, n) -> row.getLong(1), values);
  }

  /** The first value of a statement that gives a row. */
  public long number(String sql, @Nullable Object... values) {
    return numbers(sql, values).get(0);
  }

  public int update(String sql, @Nullable Object... values) {
    return use(() -> jdbc.update(sql, bound(values)));
  }

  /** Hands over each row as it comes. PostgreSQL streams them only in a {@link #snapshot}. */
  public void scan(String sql, RowCallbackHandler reader) {
    use(returning(() -> jdbc.query(sql, reader)));
  }

  /** Does not wait for the disk, so a power cut may lose it. Call it outside any transaction. */
  public void updateUnsynced(String sql, @Nullable Object... values) {
    ConnectionCallback<Integer> update =
        connection -> {
          JdbcTemplate same = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
          same.execute(engine.syncOff());
          try {
            return same.update(sql, bound(values));
          } finally {
            same.execute(engine.syncOn());
          }
        };
    use(() -> jdbc.execute(update));
  }

  public void batch(String sql, List<@Nullable Object[]> rows) {
    use(() -> jdbc.batchUpdate(sql, rows.stream().map(Store::bound).toList()));
  }

  /** Does the work whole or not at all, and keeps other transactions out from its start. */
  public <T> T transaction(Supplier<T> work) {
    return transaction(work, true);
  }

  /** Does the work in a transaction of its own, to see what it gives, and keeps none of it. */
  public <T> T rolledBack(Supplier<T> work) {
    return transaction(work, false);
  }

  private <T> T transaction(Supplier<T> work, boolean keep) {
    TransactionCallback<T> locked =
        status -> {
          if (!keep) {
            status.setRollbackOnly();
          }
          if (status.isNewTransaction()) {
            jdbc.execute(engine.lock());
          }
          return work.get();
        };
    return use(() -> transactions.execute(locked));
  }

  public void atomically(Runnable work) {
    transaction(returning(work));
  }

  /** Lets the work read a cluster's store as it is at one moment. It keeps no writer waiting. */
  public void snapshot(Runnable work) {
    use(returning(() -> snapshots.executeWithoutResult(status -> work.run())));
  }

  private <T> T use(Supplier<T> work) {
    turn.lock();
    try {
      return work.get();
    } catch (CannotGetJdbcConnectionException | CannotCreateTransactionException e) {
      throw failure("Cannot reach the site's store", e);
    } catch (DataAccessException | TransactionException e) {
      throw failure("The site's store failed", e);
    } finally {
      turn.unlock();
    }
  }

  private static Failure failure(String doing, RuntimeException e) {
    return SqlErrors.failure(
        doing, new DataAccessResourceFailureException(e.getMessage(), e.getCause()));
  }

  private static Supplier<Boolean> returning(Runnable work) {
    return () -> {
      work.run();
      return true;
    };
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
        String subject = cure.subject().replaceAll("\\p{Cntrl}", " ");
        bound[i] = String.join("\n", cure.action().name(), subject, cure.command());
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
    use(returning(closer));
  }
}
