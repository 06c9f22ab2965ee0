package rds.capture.log;

import static java.util.stream.Collectors.toSet;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Limit;
import rds.capture.Obstacle;
import rds.capture.TableState;
import rds.capture.log.LogRegistry.Listed;
import rds.database.Address;
import rds.database.Database;
import rds.database.DriverSource;
import rds.database.Session;

/** A site's readers of databases' logs. Each starts when a caller first needs it. */
public final class LogReaders implements AutoCloseable {
  /** A mark that lags only makes the next run fetch some rows again. */
  private static final Duration MARK_WAIT = Duration.ofSeconds(2);

  /** Databases whose tables can be tracked by log. */
  public interface Provider {
    LogReaders logReaders();
  }

  final LogRegistry registry;
  private final Path folder;
  private final Predicate<Address> readsHere;
  private final Map<Address, DatabaseLogReader> readers = new HashMap<>();
  private boolean closed;

  /**
   * @param folder where the keys are kept
   * @param readsHere whether this process is the one that should read a database's log
   */
  public LogReaders(LogRegistry registry, Path folder, Predicate<Address> readsHere) {
    this.registry = registry;
    this.folder = folder;
    this.readsHere = readsHere;
  }

  /** Whether any of the database's tables is tracked by log. */
  public boolean follows(Address database) {
    return !registry.tables(database).isEmpty();
  }

  /** The states of those of these tables that are tracked by log. Call it before the snapshot. */
  public Map<String, TableState> prepare(
      Database database, Session session, Collection<String> tables) {
    Map<String, Listed> listed = listed(database, session, tables);
    Map<String, TableState> states = new HashMap<>();
    if (listed.isEmpty()) {
      return states;
    }
    DatabaseLog log = DatabaseLog.of(session);
    DatabaseLogReader reader = reader(database.driver().orElseThrow());
    Optional<String> trouble =
        reader != null
            ? reader.awaitStart()
            : Optional.of(log.missing())
                .filter(missing -> !missing.isEmpty())
                .map(missing -> DatabaseLog.lacking(missing).getMessage());
    if (trouble.isPresent()) {
      listed.keySet().forEach(table -> states.put(table, unread(trouble.get())));
      return states;
    }
    Map<String, KeyLog> keyLogs = new HashMap<>();
    listed.forEach(
        (name, each) -> {
          try {
            LoggedTable table = log.describe(each.table(), each.quoted(), each.key());
            if (reader == null) {
              states.put(name, new UnreadLog(table.table()));
            } else {
              keyLogs.put(name, reader.keys.of(table));
            }
          } catch (Failure e) {
            states.put(name, changed(each, e));
          }
        });
    if (reader != null) {
      // A new key log has its first mark only once the commits before it are known to be visible.
      reader.catchUp(log, MARK_WAIT);
      Predicate<String> caughtUp = new SnapshotPassed(reader, log);
      keyLogs.forEach(
          (name, keys) -> states.put(name, new LogChanges(reader, keys, keys.mark(), caughtUp)));
    }
    return states;
  }

  private Map<String, Listed> listed(Database database, Session session, Collection<String> names) {
    List<Listed> all =
        database.driver().map(source -> registry.tables(source.address())).orElse(List.of());
    Map<String, Listed> found = new HashMap<>();
    for (String name : all.isEmpty() ? List.<String>of() : names) {
      session
          .locate(name)
          .flatMap(quoted -> all.stream().filter(each -> each.quoted().equals(quoted)).findFirst())
          .ifPresent(table -> found.put(name, table));
    }
    return found;
  }

  private static Obstacle changed(Listed table, Failure why) {
    return new Obstacle(
        "a table that is tracked by log was changed. Its admin can run: rds track TABLE.",
        "That table is %s. %s".formatted(table.table(), why.getMessage()));
  }

  private static Obstacle unread(String detail) {
    return new Obstacle("the database's log cannot be read. Its admin can run: rds track.", detail);
  }

  /** Null if the log is not for this process to read. */
  private synchronized @Nullable DatabaseLogReader reader(DriverSource source) {
    readers.values().removeIf(DatabaseLogReader::hasEnded);
    Address address = source.address();
    if (!readers.containsKey(address) && !closed && readsHere.test(address)) {
      DatabaseLogReader reader = new DatabaseLogReader(source, folder, () -> wanted(address));
      readers.put(address, reader);
      reader.start();
    }
    return readers.get(address);
  }

  private Set<String> wanted(Address address) {
    return readsHere.test(address)
        ? registry.tables(address).stream().map(Listed::quoted).collect(toSet())
        : Set.of();
  }

  /** Forgets the keys that were logged before this time. */
  public synchronized void prune(Instant before) {
    readers.values().forEach(reader -> reader.keys.prune(before));
  }

  @Override
  public synchronized void close() {
    closed = true;
    readers.values().forEach(DatabaseLogReader::close);
  }

  /** Waits for the reader once, however many tables share the snapshot. */
  private static final class SnapshotPassed implements Predicate<String> {
    private final DatabaseLogReader reader;
    private final DatabaseLog log;
    private @Nullable Boolean passed;

    SnapshotPassed(DatabaseLogReader reader, DatabaseLog log) {
      this.reader = reader;
      this.log = log;
    }

    @Override
    public boolean test(String table) {
      if (passed == null) {
        log.takeSnapshot(table);
        passed = reader.catchUp(log, Duration.ofSeconds(Limit.LOCK_SECONDS.value()));
      }
      return passed;
    }
  }
}
