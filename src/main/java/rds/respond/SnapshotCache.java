package rds.respond;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rds.Limit;
import rds.Threads;

/**
 * Snapshots that wait for their caller's next request, bounded in number, size and age. Whoever
 * takes one has it alone, and either puts it back or closes it.
 */
final class SnapshotCache implements AutoCloseable {
  /** Datasets, over all snapshots. Each holds buffers and open files. */
  private static final int MOST = 400;

  private record Kept(Snapshot snapshot, long since) {}

  private final Map<Object, Kept> oldestFirst = new LinkedHashMap<>();
  private final Path scratch;
  private @Nullable ScheduledExecutorService sweeper;

  SnapshotCache(Path scratch) {
    this.scratch = scratch;
  }

  synchronized Optional<Snapshot> take(Object key) {
    sweep();
    return Optional.ofNullable(oldestFirst.remove(key)).map(Kept::snapshot);
  }

  synchronized void put(Object key, Snapshot snapshot) {
    take(key).ifPresent(Snapshot::close);
    oldestFirst.put(key, new Kept(snapshot, System.nanoTime()));
    sweep();
    if (sweeper == null) {
      sweeper = Executors.newSingleThreadScheduledExecutor(Threads.named("rds-snapshots"));
      Threads.repeat(sweeper, Duration.ofMinutes(1), "drop old snapshots", this::sweep);
    }
  }

  @Override
  public synchronized void close() {
    oldestFirst.values().forEach(kept -> kept.snapshot().close());
    oldestFirst.clear();
    if (sweeper != null) {
      sweeper.shutdownNow();
    }
  }

  private synchronized void sweep() {
    long bytes = oldestFirst.values().stream().mapToLong(kept -> kept.snapshot().bytes()).sum();
    long parts =
        oldestFirst.values().stream().mapToLong(kept -> kept.snapshot().parts().size()).sum();
    long room = SpoolGuard.room(scratch, bytes);
    long oldest = System.nanoTime() - TimeUnit.SECONDS.toNanos(Limit.SNAPSHOT_SECONDS.value());
    for (Iterator<Kept> all = oldestFirst.values().iterator(); all.hasNext(); ) {
      Kept kept = all.next();
      if (((parts <= MOST && bytes <= room) || !all.hasNext()) && kept.since() - oldest > 0) {
        return;
      }
      bytes -= kept.snapshot().bytes();
      parts -= kept.snapshot().parts().size();
      kept.snapshot().close();
      all.remove();
    }
  }
}
