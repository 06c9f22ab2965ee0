package rds.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.ReplicatedWrites;

/** Sends records, from any number of threads. */
final class LogWriter implements AutoCloseable {
  /** Half of what a broker and a producer take by default. */
  private static final int PIECE = 1 << 19;

  private final KafkaClients kafka;
  private @Nullable KafkaProducer<byte[], byte[]> producer;
  private boolean closed;

  LogWriter(KafkaClients kafka) {
    this.kafka = kafka;
  }

  /** Gives the offset of the last record. A write counts only once that is in the log. */
  long append(WriteSet writeSet, long base) {
    Pieces pieces = new Pieces();
    try {
      writeSet.writeTo(pieces);
    } catch (KafkaException e) {
      throw unwritten(kafka.explain(e));
    }
    try {
      return pieces.send(
          new CommitHeaders(base, writeSet.strict(), pieces.sent, pieces.first).headers());
    } catch (AuthorizationException | RecordTooLargeException e) {
      throw unwritten(kafka.explain(e));
    } catch (KafkaException e) {
      throw new ReplicatedWrites.Trouble(
          Failure.Kind.FAILED,
          "Kafka did not confirm the write. It may still take effect, whole and on every node, so look at the rows before you repeat it.",
          kafka.explain(e).getMessage());
    }
  }

  static ReplicatedWrites.Trouble unwritten(Failure why) {
    return new ReplicatedWrites.Trouble(
        why.kind(),
        "Nothing was written: this node cannot use the shared schema's log in Kafka.",
        why.getMessage());
  }

  /** Tells the other nodes of this one, or with null that it has left. Waits for no answer. */
  void report(String node, @Nullable String words) {
    try {
      byte[] value = words == null ? null : words.getBytes(UTF_8);
      var unused = send(new ProducerRecord<>(kafka.nodes.topic(), 0, node.getBytes(UTF_8), value));
    } catch (KafkaException e) {
      throw kafka.explain(e);
    }
  }

  private Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
    try {
      return producer().send(record);
    } catch (IllegalStateException closedMeanwhile) {
      throw new KafkaException("the connection was closed");
    }
  }

  private synchronized KafkaProducer<byte[], byte[]> producer() {
    if (closed) {
      throw new IllegalStateException();
    }
    if (producer == null) {
      producer = kafka.producer();
    }
    return producer;
  }

  /** Some errors leave a producer unusable, so none outlives one. */
  private synchronized void reset() {
    if (producer != null) {
      producer.close(Duration.ofSeconds(2));
      producer = null;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    reset();
  }

  /** Sends each piece as it fills, and keeps the rest for the last record. */
  private final class Pieces extends OutputStream {
    private final byte[] key = UUID.randomUUID().toString().getBytes(UTF_8);
    private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
    private long sent;
    private long first = -1;

    @Override
    public void write(int one) {
      write(new byte[] {(byte) one}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
      for (int at = from; at < from + length; ) {
        if (piece.size() == PIECE) {
          long offset = send(CommitHeaders.pieceHeaders());
          first = sent++ == 0 ? offset : first;
        }
        int taken = Math.min(from + length - at, PIECE - piece.size());
        piece.write(bytes, at, taken);
        at += taken;
      }
    }

    long send(Headers headers) {
      byte[] value = piece.toByteArray();
      piece.reset();
      try {
        var record = new ProducerRecord<>(kafka.log.topic(), 0, key, value, headers);
        return KafkaClients.await(LogWriter.this.send(record)).offset();
      } catch (KafkaException e) {
        reset();
        throw e;
      }
    }
  }
}
