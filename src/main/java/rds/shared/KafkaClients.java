package rds.shared;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.springframework.core.NestedExceptionUtils;
import rds.Failure;
import rds.Limit;

/** Makes one schema's Kafka clients, and puts their errors into words. */
final class KafkaClients {
  final String schema;
  final TopicPartition log;
  final TopicPartition nodes;
  final Duration timeout = Duration.ofSeconds(Limit.KAFKA_SECONDS.value());
  private final String brokers;
  private final Properties common = new Properties();

  /** The user's settings hold, but for those on which the log's order and safety rest. */
  KafkaClients(String schema, String brokers, String settings) {
    this.schema = schema;
    this.brokers = brokers;
    log = new TopicPartition("rds-shared-" + schema, 0);
    nodes = new TopicPartition("rds-nodes-" + schema, 0);
    common.putAll(Map.of("enable.metrics.push", "false", "metric.reporters", ""));
    try {
      common.load(new StringReader(settings));
    } catch (IOException | IllegalArgumentException e) {
      throw Failure.wrong("Kafka's settings are not a properties file: a \\u escape is malformed.");
    }
    common.keySet().removeAll(Set.of("group.id", "transactional.id", "retries"));
    common.putAll(Map.of("bootstrap.servers", brokers, "request.timeout.ms", millis(1)));
  }

  Admin admin() {
    return client(Admin::create, Map.of("default.api.timeout.ms", millis(1)));
  }

  /** At the end of the partition, a broker holds its requests for as long as {@code wait}. */
  KafkaConsumer<byte[], byte[]> consumer(TopicPartition partition, Duration wait) {
    KafkaConsumer<byte[], byte[]> consumer =
        client(
            all ->
                new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer()),
            Map.of(
                "default.api.timeout.ms", millis(1),
                "enable.auto.commit", "false",
                "auto.offset.reset", "none",
                "allow.auto.create.topics", "false",
                "fetch.min.bytes", "1",
                "fetch.max.wait.ms", Long.toString(wait.toMillis()),
                "receive.buffer.bytes", "-1"));
    consumer.assign(List.of(partition));
    return consumer;
  }

  KafkaProducer<byte[], byte[]> producer() {
    return client(
        all -> new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()),
        Map.of(
            "acks", "all",
            "enable.idempotence", "true",
            "linger.ms", "0",
            "compression.type", "none",
            "max.block.ms", millis(1),
            "delivery.timeout.ms", millis(3)));
  }

  private <T> T client(Function<Properties, T> maker, Map<String, String> own) {
    Properties all = new Properties();
    all.putAll(common);
    all.putAll(own);
    try {
      return maker.apply(all);
    } catch (KafkaException e) {
      Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
      // Any other message may quote a piece of a password, as the JAAS parser's do.
      String why =
          cause instanceof NoSuchFileException
              ? "there is no file " + cause.getMessage()
              : cause instanceof ConfigException
                  ? String.valueOf(cause.getMessage())
                  : "sasl.jaas.config is missing or malformed, or a key store or its password is wrong";
      throw Failure.failed("Cannot set up the client for Kafka at %s: %s.".formatted(brokers, why));
    }
  }

  /** Waits for an answer, which the client's own time-outs make sure of. */
  static <T> T await(Future<T> answer) {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KafkaException("the wait was interrupted");
    }
  }

  Failure explain(KafkaException e) {
    if (e instanceof TimeoutException) {
      return Failure.passing(
          "Kafka at %s does not answer. Check that it runs, and that --kafka-config has the TLS and SASL settings that it needs."
              .formatted(brokers),
          null);
    } else if (e instanceof AuthenticationException) {
      return Failure.failed(
          "Cannot log in to Kafka at %s: %s. Join again with the right --kafka-config."
              .formatted(brokers, e.getMessage()));
    } else if (e instanceof AuthorizationException) {
      return Failure.failed(
          "Kafka at %s denies access. Allow this user Describe, DescribeConfigs, Read, Write and Create on the topics %s and %s."
              .formatted(brokers, log.topic(), nodes.topic()));
    }
    return Failure.passing(
        "Kafka at %s failed: %s"
            .formatted(brokers, requireNonNullElse(e.getMessage(), e.toString())),
        null);
  }

  private String millis(int times) {
    return Long.toString(timeout.toMillis() * times);
  }
}
