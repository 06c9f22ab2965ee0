package rds;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Background threads, which never keep a finished program alive. */
public final class Threads {
  /** Work that is done again and again. */
  public interface Chore {
    void run() throws Exception;
  }

  private Threads() {}

  public static ThreadFactory named(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * Repeats a chore until the executor is shut down. An executor by itself would drop the chore for
   * good at its first failure, even a passing lack of memory. A failure that lasts is logged once.
   *
   * @param what the chore, as it would follow "Cannot"
   */
  public static void repeat(
      ScheduledExecutorService executor, Duration pause, String what, Chore chore) {
    AtomicReference<String> told = new AtomicReference<>("");
    Runnable guarded =
        () -> {
          try {
            chore.run();
            told.set("");
          } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
          } catch (Exception | Error e) {
            String fault = e instanceof Failure ? String.valueOf(e.getMessage()) : e.toString();
            if (!told.getAndSet(fault).equals(fault) && !executor.isShutdown()) {
              LoggerFactory.getLogger(Threads.class).warn("Cannot {}: {}", what, fault);
            }
          }
        };
    // Should even logging fail, the future swallows that too.
    var unused =
        executor.scheduleWithFixedDelay(
            () -> new FutureTask<>(guarded, true).run(),
            0,
            pause.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  /** Starts the work on a thread of its own. */
  public static <T> CompletableFuture<T> start(String name, Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> named(name).newThread(task).start());
  }

  /** Waits for the result, and throws what the work threw. */
  public static <T> T join(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
