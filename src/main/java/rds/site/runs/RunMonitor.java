package rds.site.runs;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.Cure;
import rds.Failure;
import rds.Progress;
import rds.Threads;
import rds.Words;
import rds.site.store.Setting;

/** Publishes one run's progress each second, and stops it when cancelled or out of time. */
final class RunMonitor implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(RunMonitor.class);

  private static final Cure LONGER =
      Cure.Action.CHANGE_SETTING.of(
          Setting.RUN_TIMEOUT.label(), "To allow longer: rds setting set run-timeout 6h");

  private final RunLog runs;
  private final long run;
  private final Progress progress;
  private final Duration limit;
  private final Instant started = Instant.now();
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile @Nullable Failure cancelled;

  RunMonitor(RunLog runs, long run, Progress progress, Duration limit) {
    this.runs = runs;
    this.run = run;
    this.progress = progress;
    this.limit = limit;
  }

  void start() {
    Threads.named("monitor-" + run).newThread(this::poll).start();
  }

  long millis() {
    return Duration.between(started, Instant.now()).toMillis();
  }

  void cancel(Failure why) {
    cancelled = why;
    progress.stop(why.getMessage());
  }

  Optional<Failure> cancelled() {
    return Optional.ofNullable(cancelled);
  }

  /** {@link Progress#stop} takes only a message, so a time-out's cure is added here. */
  @Nullable Failure withCure(@Nullable Failure failure) {
    return failure != null && millis() > limit.toMillis() && failure.cure().isEmpty()
        ? new Failure(failure.kind(), failure.getMessage(), failure, LONGER)
        : failure;
  }

  /** Whether the run ended by this time. */
  boolean awaitEnd(Instant deadline) {
    try {
      return ended.await(
          Duration.between(Instant.now(), deadline).toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private void poll() {
    while (!awaitEnd(Instant.now().plusSeconds(1))) {
      try {
        if (millis() > limit.toMillis()) {
          progress.stop(
              "The run timed out after %s, at \"%s\". %s"
                  .formatted(Words.duration(limit.toMillis()), progress.doing(), LONGER.command()));
        }
        runs.report(run, progress)
            .ifPresent(by -> cancel(Failure.failed("Cancelled by " + by + ".")));
      } catch (RuntimeException | Error e) {
        log.warn("Cannot record the progress of run {}: {}", run, e.toString());
      }
    }
  }

  @Override
  public void close() {
    ended.countDown();
  }
}
