package rds.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import rds.Threads;
import rds.database.Database;
import rds.database.Session;

/**
 * Tells callers when their rows change. However many wait, a database costs one thread and one
 * connection for each kind of probe, and none while nobody does. It polls, because a notification
 * from a trigger would make PostgreSQL's writers take turns to commit.
 */
public final class ChangeWatcher implements AutoCloseable {
  private record Beat(Database database, Duration pause) {}

  private record Waiter(ChangeProbe probe, CompletableFuture<Boolean> changed) {}

  private final Map<Beat, List<Waiter>> waiting = new HashMap<>();
  private final WakeUpRate pace;
  private boolean closed;

  public ChangeWatcher(WakeUpRate pace) {
    this.pace = pace;
  }

  /** Gives true once any probe reads differently, or false when the time is up. */
  public synchronized CompletableFuture<Boolean> await(
      Database database, List<ChangeProbe> probes, Duration time) {
    if (closed) {
      return CompletableFuture.completedFuture(false);
    }
    CompletableFuture<Boolean> changed = new CompletableFuture<>();
    for (ChangeProbe probe : probes) {
      Beat beat = new Beat(database, probe.pause());
      if (!waiting.containsKey(beat)) {
        Threads.named("rds-watcher").newThread(() -> watch(beat)).start();
      }
      waiting.computeIfAbsent(beat, any -> new ArrayList<>()).add(new Waiter(probe, changed));
    }
    return changed.completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Sends away those who wait, and all who come later. */
  @Override
  public synchronized void close() {
    closed = true;
    waiting.values().stream().flatMap(List::stream).forEach(each -> each.changed().complete(false));
  }

  private void watch(Beat beat) {
    try (Session session = beat.database().session()) {
      for (List<Waiter> waiters = left(beat); !waiters.isEmpty(); waiters = left(beat)) {
        Map<String, String> readings = new HashMap<>();

        for (Waiter waiter : waiters) {
          ChangeProbe probe = waiter.probe();
          String reading = readings.computeIfAbsent(probe.subject(), any -> read(probe, session));
          if (!reading.equals(probe.unchanged())) {
            if (!pace.admit()) {
              break;
            }
            waiter.changed().complete(true);
          }
        }
        LockSupport.parkNanos(beat.pause().toNanos());
      }
    } catch (RuntimeException | Error e) {
      // Each caller's next request meets the fault and reports it, or else starts a new thread.
      abandon(beat).forEach(waiter -> waiter.changed().complete(true));
    }
  }

  private static String read(ChangeProbe probe, Session session) {
    String reading = probe.reading().apply(session);
    session.commit();
    return reading;
  }

  private synchronized List<Waiter> left(Beat beat) {
    List<Waiter> waiters = requireNonNull(waiting.get(beat));
    waiters.removeIf(waiter -> waiter.changed().isDone());
    return waiters.isEmpty() ? abandon(beat) : List.copyOf(waiters);
  }

  private synchronized List<Waiter> abandon(Beat beat) {
    return requireNonNullElse(waiting.remove(beat), List.of());
  }
}
