package rds.shared;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.Failure;
import rds.Progress;
import rds.Threads;

/** Keeps a serving node up with the log, and tells the others how far it has come. */
final class LogFollower {
  private static final Logger log = LoggerFactory.getLogger(LogFollower.class);
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);
  private static final Duration TOPIC_CHECK = Duration.ofMinutes(10);

  private final LogConnection connection;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final TroubleFile published;
  private @Nullable String trouble;
  private Instant topicsChecked = Instant.EPOCH;

  LogFollower(LogConnection connection, TroubleFile published) {
    this.published = published;
    this.connection = connection;
    Threads.named("rds-follow-" + connection.kafka.schema).newThread(this::run).start();
  }

  /** The thread ends by itself within a moment, once the connection is closed too. */
  void stop() {
    stopped.countDown();
  }

  private void run() {
    try {
      do {
        try {
          follow();
        } catch (KafkaException e) {
          reportTrouble(connection.kafka.explain(e).getMessage());
        } catch (RuntimeException | Error e) {
          reportTrouble(e instanceof Failure failure ? failure.getMessage() : e.toString());
        }
      } while (!stopped.await(TICK.toMillis(), TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * A consumer of its own waits for new records, and applies none: a broker answers one request of
   * a connection at a time, so a writer's question would queue behind that wait.
   */
  private void follow() {
    connection.catchUp(new Progress());
    published.clear();
    if (trouble != null) {
      log.info("The shared schema \"{}\" follows its log again", connection.kafka.schema);
      trouble = null;
    }
    KafkaConsumer<byte[], byte[]> watcher =
        connection.kafka.consumer(connection.kafka.log, TICK.dividedBy(2));
    try {
      Instant reportedAt = Instant.EPOCH;
      long reported = -1;
      while (stopped.getCount() > 0) {
        long next = connection.replica.position().next();
        if (isPast(reportedAt, next == reported ? HEARTBEAT : TICK)) {
          connection.report(null);
          reportedAt = Instant.now();
          reported = next;
          checkTopics();
        }
        watcher.seek(connection.kafka.log, next);
        if (!watcher.poll(TICK).isEmpty() || isPast(reportedAt, HEARTBEAT)) {
          connection.catchUp(new Progress());
        }
      }
    } finally {
      watcher.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private void checkTopics() {
    if (isPast(topicsChecked, TOPIC_CHECK)) {
      topicsChecked = Instant.now();
      try {
        Topics.check(connection.kafka);
      } catch (Failure e) {
        log.warn("The shared schema \"{}\": {}", connection.kafka.schema, e.getMessage());
      }
    }
  }

  private void reportTrouble(String why) {
    if (stopped.getCount() == 0) {
      return;
    }
    if (!why.equals(trouble)) {
      log.warn("The shared schema \"{}\" is not kept up to date: {}", connection.kafka.schema, why);
    }
    trouble = why;
    published.write(why);
    try {
      connection.report(why);
    } catch (RuntimeException | Error e) {
      // The others see this node's last report, and its age.
    }
  }

  private static boolean isPast(Instant since, Duration span) {
    return Instant.now().isAfter(since.plus(span));
  }
}
