package rds.shared;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Progress;
import rds.database.ReplicatedWrites;
import rds.database.SqlErrors;
import rds.database.WriteConflict;

/** Joins a node's file to the log, in both directions. Any number of threads may use it. */
final class LogConnection implements AutoCloseable {
  final KafkaClients kafka;
  final Replica replica;
  private final String node;
  private final LogWriter writer;
  private volatile @Nullable LogReader reader;
  private volatile @Nullable Failure lastFailure;
  private volatile boolean closed;
  private volatile boolean unreported;
  private volatile boolean left;

  LogConnection(KafkaClients kafka, Replica replica, String node) {
    this.kafka = kafka;
    this.replica = replica;
    this.node = node;
    this.writer = new LogWriter(kafka);
  }

  /** Applies all that the log holds now. Other processes may be doing the same. */
  void catchUp(Progress progress) {
    catchUp(Long.MAX_VALUE, progress);
  }

  /** Publishes a write, and returns once this node has accepted it. */
  void commit(WriteSet writeSet, long base) {
    long offset = writer.append(writeSet, base);
    Optional<Replica.Rejection> rejection;
    try {
      catchUp(offset, new Progress());
      rejection = replica.rejection(offset);
    } catch (Failure | DataAccessException e) {
      throw new ReplicatedWrites.Trouble(
          Failure.Kind.FAILED,
          "Kafka has the write, but this node could not yet apply it. It takes effect unless another got there first, so look at the rows before you repeat it.",
          String.valueOf(e.getMessage()));
    }
    if (rejection.isPresent()) {
      String reason = rejection.get().reason();
      throw rejection.get().overtaken()
          ? new WriteConflict(reason)
          : new ReplicatedWrites.Trouble(
              Failure.Kind.FAILED, "The write was rejected, so nothing was written.", reason);
    }
  }

  /** Stops early once the record at {@code enough} is applied. */
  private void catchUp(long enough, Progress progress) {
    Failure before = lastFailure;
    synchronized (this) {
      Failure meanwhile = lastFailure;
      try {
        if (replica.position().next() > enough) {
          return;
        } else if (meanwhile != null && !meanwhile.equals(before)) {
          // Those who queued behind a time-out need not each sit out one of their own.
          throw meanwhile;
        }
        applyAll(progress);
        unreported = true;
        lastFailure = null;
      } catch (KafkaException e) {
        throw failed(kafka.explain(e));
      } catch (DataAccessException e) {
        throw failed(SqlErrors.failure("Cannot apply the log to " + replica.file, e));
      } catch (Failure e) {
        throw failed(e);
      }
    }
  }

  private void applyAll(Progress progress) {
    if (closed) {
      throw new KafkaException("the connection was closed");
    }
    LogReader log = Objects.requireNonNullElseGet(reader, () -> new LogReader(kafka, kafka.log));
    reader = log;
    // In this order, or another process could move the position past the end that was read.
    LogPosition position = replica.position();
    long end = log.end();
    List<ConsumerRecord<byte[], byte[]>> records = log.after(position, end);
    while (position.next() < end) {
      position =
          replica.apply(records.isEmpty() ? log.from(position.next()) : records, log, progress);
      records = List.of();
    }
  }

  /** A new consumer remembers nothing of a topic that may have been replaced. */
  private Failure failed(Failure failure) {
    closeReader();
    lastFailure = failure;
    return failure;
  }

  /** Tells the other nodes how far this one has come, and what holds it up. */
  void report(@Nullable String trouble) {
    unreported = false;
    if (!left) {
      writer.report(node, SchemaStatus.Node.words(replica.position(), trouble));
    }
  }

  void signOff() {
    left = true;
    writer.report(node, null);
  }

  private synchronized void closeReader() {
    Optional.ofNullable(reader).ifPresent(LogReader::close);
    reader = null;
  }

  @Override
  public void close() {
    closed = true;
    Optional.ofNullable(reader).ifPresent(LogReader::cancel);
    closeReader();
    try (writer) {
      if (unreported && lastFailure == null) {
        report(null);
      }
    } catch (Failure | DataAccessException e) {
      // The others see this node's last report, and its age.
    }
  }
}
