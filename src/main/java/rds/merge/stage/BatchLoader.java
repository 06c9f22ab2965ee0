package rds.merge.stage;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import rds.Threads;

/** Writes batches on a second thread, one at a time, while the first reads the next. */
public final class BatchLoader implements AutoCloseable {
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Threads.named("rds-load"));
  private CompletableFuture<?> running = CompletableFuture.completedFuture(true);

  /** Waits for the batch before, and throws what that threw. */
  void start(Runnable load) {
    await();
    running = CompletableFuture.runAsync(load, thread);
  }

  void await() {
    Threads.join(running);
  }

  /** Returns once the session is the caller's again. */
  @Override
  public void close() {
    running.exceptionally(error -> null).join();
    thread.shutdown();
  }
}
