package rds.site.store;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import rds.Limit;
import rds.Threads;

/**
 * The locks of a cluster: rows that count while their process renews its lease. So they outlast a
 * restart of the store's server. A process that cannot renew stops its work before others take
 * over.
 */
public final class LeaseLocks implements Locks {
  private final String process = UUID.randomUUID().toString();
  private final long millis = TimeUnit.SECONDS.toMillis(Limit.LEASE_SECONDS.value());
  private final Store store;
  private final Set<Long> held = ConcurrentHashMap.newKeySet();

  /** One thread renews, and may hang on the network. The other watches the time. */
  private final ScheduledExecutorService timers =
      Executors.newScheduledThreadPool(2, Threads.named("rds-lease"));

  private volatile Runnable listener = () -> {};
  private volatile long renewed = System.nanoTime();

  /** The store is one for the leases alone, so that a busy pool delays no renewal. */
  public LeaseLocks(Store store) {
    this.store = store;
    insertLease();
    Threads.repeat(timers, Duration.ofSeconds(1), "renew this node's lease", this::renew);
    Threads.repeat(timers, Duration.ofSeconds(1), "watch this node's lease", this::checkLease);
  }

  /** What the store knows this process by. */
  public String process() {
    return process;
  }

  @Override
  public void onLoss(Runnable listener) {
    this.listener = listener;
  }

  @Override
  public synchronized Optional<Held> attempt(long number) {
    if (isExpiring()) {
      renew();
    }
    String take = "INSERT INTO locks VALUES (?, ?) ON CONFLICT DO NOTHING";
    if (held.contains(number) || store.update(take, number, process) == 0) {
      return Optional.empty();
    }
    held.add(number);
    return Optional.of(() -> free(number));
  }

  private void free(long number) {
    release("DELETE FROM locks WHERE number = ? AND process = ?", number, process);
    held.remove(number);
  }

  /** It does not wait for a store that is known to be away. */
  private void release(String sql, Object... values) {
    try {
      if (!isExpiring()) {
        store.update(sql, values);
      }
    } catch (RuntimeException | Error e) {
      // The next renewal makes up for it, or else the lease ends.
    }
  }

  private void insertLease() {
    store.update("INSERT INTO leases VALUES (?, millis() + ?)", process, millis);
  }

  /** Also frees the locks of expired leases, and those that this process failed to free. */
  private synchronized void renew() {
    long asked = System.nanoTime();
    if (store.update("UPDATE leases SET ends = millis() + ? WHERE process = ?", millis, process)
            == 0
        && !timers.isShutdown()) {
      listener.run();
      insertLease();
    }
    checkLease();
    renewed = asked;
    store.update(
        "DELETE FROM leases WHERE process IN (SELECT process FROM leases WHERE ends < millis() FOR UPDATE SKIP LOCKED)");
    store.update(
        "DELETE FROM locks WHERE process = ? AND number <> ALL (?)",
        process,
        held.stream().mapToLong(Long::longValue).toArray());
  }

  private void checkLease() {
    if (isExpiring()) {
      listener.run();
    }
  }

  /** True in the last quarter of a lease, which leaves time to roll back before it ends. */
  private boolean isExpiring() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - renewed) > millis * 3 / 4;
  }

  @Override
  public void close() {
    timers.shutdownNow();
    release("DELETE FROM leases WHERE process = ?", process);
    store.close();
  }
}
