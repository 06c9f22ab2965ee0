package rds.capture.log;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Limit;
import rds.Threads;
import rds.database.Database;
import rds.database.DriverSource;
import rds.database.Session;
import rds.database.SqlErrors;

/**
 * Reads one database's log, for all of its tables and callers. It never resumes: after any fault it
 * ends, with all of its marks, and the next caller starts another at the log's end.
 */
final class DatabaseLogReader implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(DatabaseLogReader.class);
  private static final Duration START_WAIT = Duration.ofSeconds(5);
  private static final Duration CHECK_PAUSE = Duration.ofSeconds(1);

  final KeyLogs keys;
  private final DriverSource source;
  private final Supplier<Set<String>> wanted;
  private final long began = System.nanoTime();
  private final CompletableFuture<Boolean> started = new CompletableFuture<>();

  /** Gives the reason, in whole sentences. */
  private final CompletableFuture<String> ended = new CompletableFuture<>();

  /** Guards the use of the reader's own session, on which it asks the server how things stand. */
  private final Object control = new Object();

  private @Nullable Session session;
  private volatile String server = "";
  private long flushed;

  /** It ends once no table is {@code wanted}. */
  DatabaseLogReader(DriverSource source, Path folder, Supplier<Set<String>> wanted) {
    this.source = source;
    this.wanted = wanted;
    this.keys = new KeyLogs(folder);
  }

  void start() {
    Threads.named("rds-log-keeper").newThread(() -> untilFault(this::keep)).start();
  }

  /** Why it is not reading, if it has not begun to within a few seconds of its start. */
  Optional<String> awaitStart() {
    long left = began + START_WAIT.toNanos() - System.nanoTime();
    boolean reading = started.copy().completeOnTimeout(false, left, TimeUnit.NANOSECONDS).join();
    return reading && !hasEnded()
        ? Optional.empty()
        : Optional.of(ended.getNow("The reader is waiting for open transactions to end."));
  }

  boolean hasEnded() {
    return ended.isDone();
  }

  /** Waits until it has read every commit that the session can see, and says whether it has. */
  boolean catchUp(DatabaseLog database, Duration patience) {
    Horizon horizon = horizon(database);
    if (keys.read() < horizon.end() && !hasEnded()) {
      untilFault(() -> flush(horizon.end()));
    }
    boolean caughtUp = keys.await(horizon.end(), patience);
    keys.show(horizon.visible());
    return caughtUp;
  }

  /** Moves the marks past the commits that the session can see. */
  void showVisible(DatabaseLog database) {
    keys.show(horizon(database).visible());
  }

  private Horizon horizon(DatabaseLog database) {
    long read = keys.read();
    Horizon horizon = database.horizon();
    if (!horizon.server().equals(server) || horizon.end() < read) {
      fail("Another server has taken its place, or its log was reset.");
    }
    return horizon;
  }

  private void flush(long end) {
    synchronized (control) {
      if (flushed < end && keys.read() < end) {
        DatabaseLog.of(requireNonNull(session)).flush(end);
        session.commit();
        flushed = end;
      }
    }
  }

  private void keep() throws SQLException {
    try (Session own = Database.direct(source).session()) {
      own.run(c -> c.setNetworkTimeout(Runnable::run, 1000 * Limit.LOG_READER_SECONDS.asInt()));
      DatabaseLog database = DatabaseLog.of(own);
      requireSetUp(database);
      server = database.horizon().server();
      own.commit();
      try (LogStream stream = database.open(source, keys)) {
        own.commit();
        synchronized (control) {
          session = own;
        }
        Threads.named("rds-log-reader").newThread(() -> untilFault(() -> read(stream))).start();
        started.complete(true);
        while (!endsWithin(CHECK_PAUSE)) {
          synchronized (control) {
            check(database, stream);
            own.commit();
          }
        }
      }
    }
  }

  private void read(LogStream stream) throws SQLException, IOException {
    stream.read();
    fail("The server has ended the connection.");
  }

  private boolean endsWithin(Duration time) {
    return !ended
        .copy()
        .completeOnTimeout("", time.toMillis(), TimeUnit.MILLISECONDS)
        .join()
        .isEmpty();
  }

  private void check(DatabaseLog database, LogStream stream) {
    Set<String> tables = wanted.get();
    keys.keepOnly(tables);
    if (tables.isEmpty()) {
      close();
    } else if (stream.retained() > Limit.RETAINED_LOG_BYTES.value()) {
      fail("The server was keeping more of its log than " + Limit.RETAINED_LOG_BYTES.describe());
    } else {
      requireSetUp(database);
      showVisible(database);
    }
  }

  private static void requireSetUp(DatabaseLog database) {
    List<String> missing = database.missing();
    if (!missing.isEmpty()) {
      throw DatabaseLog.lacking(missing);
    }
  }

  private void untilFault(Threads.Chore work) {
    try {
      work.run();
    } catch (DataAccessException e) {
      fail(SqlErrors.failure("The database said", e).getMessage());
    } catch (Exception | Error e) {
      fail(e instanceof Failure || e instanceof SQLException ? e.getMessage() : e.toString());
    }
  }

  private void fail(@Nullable String why) {
    boolean reading = started.getNow(false);
    if (end(String.valueOf(why)) && reading) {
      log.warn("Stopped reading the log of {}, so runs compare once. {}", source.address(), why);
    }
  }

  private boolean end(String why) {
    boolean first = ended.complete(why);
    keys.close();
    started.complete(false);
    return first;
  }

  @Override
  public void close() {
    end("The reader was stopped.");
  }
}
