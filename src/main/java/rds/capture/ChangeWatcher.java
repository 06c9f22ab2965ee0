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
 * from a trigger can make the application's writers take turns to commit.
 */
public final class ChangeWatcher implements AutoCloseable {
  private record Poller(Database database, Duration pause) {}

  private record Waiter(ChangeProbe probe, CompletableFuture<Boolean> changed) {}

  private final Map<Poller, List<Waiter>> waiting = new HashMap<>();
  private final WakeUpRate rate;
  private boolean closed;

  public ChangeWatcher(WakeUpRate rate) {
    this.rate = rate;
  }

  /** Gives true once any probe reads differently, or false when the time is up. */
  public synchronized CompletableFuture<Boolean> await(
      Database database, List<ChangeProbe> probes, Duration time) {
    if (closed) {
      return CompletableFuture.completedFuture(false);
    }
    CompletableFuture<Boolean> changed = new CompletableFuture<>();
    for (ChangeProbe probe : probes) {
      Poller poller = new Poller(database, probe.pause());
      if (!waiting.containsKey(poller)) {
        Threads.named("rds-watcher").newThread(() -> watch(poller)).start();
      }
      waiting.computeIfAbsent(poller, any -> new ArrayList<>()).add(new Waiter(probe, changed));
    }
    return changed.completeOnTimeout(false, time.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Ends every wait with false, now and from now on. */
  @Override
  public synchronized void close() {
    closed = true;
    waiting.values().stream().flatMap(List::stream).forEach(each -> each.changed().complete(false));
  }

  private void watch(Poller poller) {
    try (Session session = poller.database().session()) {
      for (List<Waiter> waiters = stillWaiting(poller);
          !waiters.isEmpty();
          waiters = stillWaiting(poller)) {
        Map<String, String> readings = new HashMap<>();

        for (Waiter waiter : waiters) {
          ChangeProbe probe = waiter.probe();
          String reading = readings.computeIfAbsent(probe.subject(), any -> read(probe, session));
          if (!reading.equals(probe.unchanged())) {
            if (!rate.admit()) {
              break;
            }
            waiter.changed().complete(true);
          }
        }
        LockSupport.parkNanos(poller.pause().toNanos());
      }
    } catch (RuntimeException | Error e) {
      // Each caller's next request meets the fault and reports it, or else starts a new thread.
      abandon(poller).forEach(waiter -> waiter.changed().complete(true));
    }
  }

  private static String read(ChangeProbe probe, Session session) {
    String reading = probe.reading().apply(session);
    session.commit();
    return reading;
  }

  private synchronized List<Waiter> stillWaiting(Poller poller) {
    List<Waiter> waiters = requireNonNull(waiting.get(poller));
    waiters.removeIf(waiter -> waiter.changed().isDone());
    return waiters.isEmpty() ? abandon(poller) : List.copyOf(waiters);
  }

  private synchronized List<Waiter> abandon(Poller poller) {
    return requireNonNullElse(waiting.remove(poller), List.of());
  }
}
