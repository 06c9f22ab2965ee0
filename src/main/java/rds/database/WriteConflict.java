package rds.database;

import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * A {@link ReplicatedWrites}'s write took no effect, because another to the same rows committed
 * first.
 */
public final class WriteConflict extends ReplicatedWrites.Trouble {
  private static final long serialVersionUID = 1;
  private static final int LEAST_TRIES = 3;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  public WriteConflict(String reason) {
    super(
        Kind.PASSING,
        "Nothing was written: other writes to the same rows got there first. Try again.",
        reason);
  }

  /** Does the work again on the rows as the other write left them, so that the later one wins. */
  public static <T> T retry(Supplier<T> work) {
    return retry(work, () -> {});
  }

  /** The same, with something to do before each further try. */
  public static <T> T retry(Supplier<T> work, Runnable reset) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (int tries = 1; ; tries++) {
      try {
        return work.get();
      } catch (WriteConflict e) {
        if (tries >= LEAST_TRIES && System.nanoTime() - deadline > 0) {
          throw e;
        }
        // A random pause, so that two writers do not meet again.
        LockSupport.parkNanos(new Random().nextLong(Math.min(tries, 10) * 10_000_000L));
        reset.run();
      }
    }
  }
}
