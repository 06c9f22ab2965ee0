package rds.merge.stage;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import rds.Threads;
import rds.database.Batch;
import rds.database.Session;

/** Writes batches on a second thread, one at a time, while the first reads the next. */
public final class BatchLoader implements AutoCloseable {
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Threads.named("rds-load"));
  private CompletableFuture<?> running = CompletableFuture.completedFuture(true);

  /** Loads what the database takes of a batch. It is split until each refused row stands alone. */
  public static void bisect(
      Session session, Batch batch, Consumer<Batch> load, BiConsumer<Batch, String> refused) {
    Optional<String> refusal = session.attempt(() -> load.accept(batch));
    if (refusal.isPresent() && batch.to() - batch.from() > 1) {
      int middle = (batch.from() + batch.to()) >>> 1;
      bisect(session, batch.slice(batch.from(), middle), load, refused);
      bisect(session, batch.slice(middle, batch.to()), load, refused);
    } else {
      refusal.ifPresent(reason -> refused.accept(batch, reason));
    }
  }

  /**
   * Waits for the batch before, and throws what that threw. This one is queued first, so that the
   * database does not idle until the caller's thread has woken.
   */
  void start(Runnable load) {
    CompletableFuture<?> before = running;
    running = before.thenRunAsync(load, thread);
    Threads.join(before);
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
