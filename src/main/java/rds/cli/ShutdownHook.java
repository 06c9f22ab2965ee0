package rds.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** Lets a serving command clean up before Ctrl-C or {@code kill} ends the process. */
final class ShutdownHook implements AutoCloseable {
  private final CountDownLatch asked = new CountDownLatch(1);
  private final CompletableFuture<Boolean> cleanedUp = new CompletableFuture<>();

  ShutdownHook() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::holdExit));
  }

  private void holdExit() {
    asked.countDown();
    cleanedUp.join();
  }

  void await() throws InterruptedException {
    asked.await();
  }

  @Override
  public void close() {
    cleanedUp.complete(true);
  }
}
