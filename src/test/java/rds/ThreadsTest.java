package rds;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ThreadsTest {
  @Test
  void aChoreGoesOnAfterAnError() throws InterruptedException {
    ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
    CountDownLatch turns = new CountDownLatch(3);
    Threads.repeat(
        executor,
        Duration.ofMillis(1),
        "count",
        () -> {
          turns.countDown();
          throw new StackOverflowError();
        });
    assertThat(turns.await(1, TimeUnit.MINUTES)).isTrue();
    executor.shutdownNow();
  }
}
