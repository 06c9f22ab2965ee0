package rds.site.store;

import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import rds.Progress;

/** Locks that hold across a site's threads and processes, and are freed when a process dies. */
public interface Locks extends AutoCloseable {
  /** Held while a process opens the site, or moves its store. */
  String OPENING = "opening";

  /** Named locks lie above this number, and those of runs below it. */
  long NAMED = 1L << 60;

  /** A lock that is held until it is closed. */
  interface Held extends AutoCloseable {
    @Override
    void close();
  }

  /** Empty while another holds it. The lock with a run's number shows that run to be alive. */
  Optional<Held> attempt(long number);

  /** The listener must stop all work: this process can no longer be sure of its locks. */
  default void onLoss(Runnable listener) {}

  default Optional<Held> attempt(String name) {
    long hash = 0;
    for (int i = 0; i < name.length(); i++) {
      hash = (hash ^ name.charAt(i)) * 0x9E3779B97F4A7C15L;
    }
    return attempt(NAMED + (hash >>> 4));
  }

  /** Waits until no run of this task is under way, and keeps others from starting. */
  default Held awaitTask(String task, Progress progress) {
    return await("task " + NameRules.folded(task), waitingForRun(progress));
  }

  static Runnable waitingForRun(Progress progress) {
    return () -> progress.begin("Waiting for another run of this task");
  }

  /** Does the work, unless another of the site's threads or processes is doing it. */
  default void runUnlessHeld(String chore, Runnable work) {
    Optional<Held> held = attempt("chore " + chore);
    try {
      held.ifPresent(any -> work.run());
    } finally {
      held.ifPresent(Held::close);
    }
  }

  /** Waits for the lock of this name. {@code waiting} runs between tries, and may throw. */
  default Held await(String name, Runnable waiting) {
    while (true) {
      Optional<Held> held = attempt(name);
      if (held.isPresent()) {
        return held.get();
      }
      waiting.run();
      LockSupport.parkNanos(50_000_000);
    }
  }

  @Override
  void close();
}
