package rds.capture.log;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.capture.log.Horizon.CommitId;

/** The key logs that one reader fills, and the commits in them that queries may not yet see. */
public final class KeyLogs {
  private static final int MAX_PENDING = 200_000;

  /** A commit, and where it ends in each log that it has reached. */
  private record Pending(CommitId id, Map<KeyLog, Long> ends) {}

  private final Path folder;
  private final Map<String, KeyLog> byTable = new HashMap<>();
  private final Deque<Pending> pending = new ArrayDeque<>();
  private final Set<Thread> watchers = new HashSet<>();
  private volatile Map<String, List<KeyLog>> byName = Map.of();
  private long read;
  private boolean changed;
  private boolean closed;

  public KeyLogs(Path folder) {
    this.folder = folder;
  }

  /** The logs that changes under this name reach. */
  public List<KeyLog> named(String name) {
    return byName.getOrDefault(name, List.of());
  }

  public synchronized List<KeyLog> all() {
    return List.copyOf(byTable.values());
  }

  /** The changes that follow are this commit's. No mark passes it until queries can see it. */
  public synchronized void begin(CommitId commit) {
    if (pending.size() == MAX_PENDING) {
      throw Failure.passing("A commit is in the log, but queries do not come to see it.", null);
    }
    pending.add(new Pending(commit, new HashMap<>()));
  }

  /** Logs the key of a changed row; null if any row may have changed. */
  public synchronized void add(KeyLog log, @Nullable List<String> key) {
    place(log, key == null || key.isEmpty() ? log.addUnknown() : log.add(key));
    changed = true;
  }

  /** Says that all changes up to this place in the database's log have been added. */
  public synchronized void reached(long place) {
    read = Math.max(read, place);
    notifyAll();
    if (changed) {
      changed = false;
      watchers.forEach(LockSupport::unpark);
      watchers.clear();
    }
  }

  /** With nothing pending, the commit that is being read has already been seen. */
  private void place(KeyLog log, long offset) {
    if (pending.isEmpty()) {
      log.showUpTo(offset);
    } else {
      pending.getLast().ends().put(log, offset);
    }
  }

  /** The table's log. A new one starts after the commits that have been read so far. */
  synchronized KeyLog of(LoggedTable table) {
    KeyLog old = byTable.get(table.table().quoted());
    if (old != null && !old.isClosed() && old.table().equals(table)) {
      return old;
    }
    if (old != null) {
      old.close();
    }
    KeyLog log = new KeyLog(table, folder);
    byTable.put(table.table().quoted(), log);
    place(log, 0);
    index();
    if (closed) {
      log.close();
    }
    return log;
  }

  /** Ends the logs of all but these tables. */
  synchronized void keepOnly(Set<String> quoted) {
    byTable.forEach(
        (table, log) -> {
          if (!quoted.contains(table)) {
            log.close();
          }
        });
    if (byTable.values().removeIf(KeyLog::isClosed)) {
      index();
    }
  }

  private void index() {
    Map<String, List<KeyLog>> index = new HashMap<>();
    for (KeyLog log : byTable.values()) {
      log.table()
          .names()
          .forEach(name -> index.computeIfAbsent(name, any -> new ArrayList<>()).add(log));
    }
    byName = index;
  }

  /** Moves the marks past the commits that can be seen, up to the first that cannot. */
  synchronized void show(Predicate<CommitId> visible) {
    while (!pending.isEmpty() && visible.test(pending.getFirst().id())) {
      pending.removeFirst().ends().forEach(KeyLog::showUpTo);
    }
  }

  synchronized long read() {
    return read;
  }

  /** Whether the reader came to this place in time. */
  synchronized boolean await(long place, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      while (read < place && !closed && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return read >= place && !closed;
  }

  /** Ends this thread's pause at the next change. */
  synchronized void wakeAtChange() {
    if (watchers.add(Thread.currentThread())) {
      watchers.removeIf(watcher -> !watcher.isAlive());
    }
  }

  void prune(Instant before) {
    all().forEach(log -> log.prune(before));
  }

  synchronized void close() {
    closed = true;
    keepOnly(Set.of());
    notifyAll();
  }
}
