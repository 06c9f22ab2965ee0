package rds.shared;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import rds.Failure;

/** Creates a schema's two topics, and checks that Kafka will keep all of its log. */
final class Topics {
  private static final Map<String, String> KEEPING =
      Map.of(
          "cleanup.policy", "delete",
          "retention.ms", "-1",
          "retention.bytes", "-1",
          "unclean.leader.election.enable", "false");

  /** Keeps each node's last report, until it has been silent for a week. */
  private static final Map<String, String> LATEST =
      Map.of(
          "cleanup.policy", "compact,delete", "retention.ms", "604800000", "segment.ms", "3600000");

  private Topics() {}

  /** Topics that an operator has made are left as they are. */
  static void create(KafkaClients kafka) {
    try (Admin admin = kafka.admin()) {
      Set<String> existing = KafkaClients.await(admin.listTopics().names());
      Map<String, Map<String, String>> missing =
          new HashMap<>(Map.of(kafka.log.topic(), KEEPING, kafka.nodes.topic(), LATEST));
      missing.keySet().removeAll(existing);
      missing.forEach((name, settings) -> create(admin, name, settings));
      // Brokers hear of a new topic a moment after it is made.
      Instant deadline = Instant.now().plus(kafka.timeout);
      while (!KafkaClients.await(admin.listTopics().names()).containsAll(missing.keySet())
          && Instant.now().isBefore(deadline)) {
        LockSupport.parkNanos(50_000_000);
      }
      check(kafka, admin);
    } catch (KafkaException e) {
      throw kafka.explain(e);
    }
  }

  static void check(KafkaClients kafka) {
    try (Admin admin = kafka.admin()) {
      check(kafka, admin);
    } catch (UnknownTopicOrPartitionException e) {
      throw LogReader.lost(kafka, "is gone");
    } catch (KafkaException e) {
      throw kafka.explain(e);
    }
  }

  private static void create(Admin admin, String name, Map<String, String> settings) {
    int copies = Math.min(3, KafkaClients.await(admin.describeCluster().nodes()).size());
    Map<String, String> all = new HashMap<>(settings);
    all.put("min.insync.replicas", copies == 3 ? "2" : "1");
    try {
      KafkaClients.await(
          admin.createTopics(List.of(new NewTopic(name, 1, (short) copies).configs(all))).all());
    } catch (TopicExistsException e) {
      // Another node was quicker.
    }
  }

  private static void check(KafkaClients kafka, Admin admin) {
    ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, kafka.log.topic());
    Config config =
        requireNonNull(KafkaClients.await(admin.describeConfigs(List.of(topic)).all()).get(topic));
    String wrong =
        config.entries().stream()
            .filter(entry -> KEEPING.containsKey(entry.name()))
            .filter(entry -> !Objects.equals(KEEPING.get(entry.name()), entry.value()))
            .map(ConfigEntry::name)
            .sorted()
            .map(name -> name + "=" + KEEPING.get(name))
            .collect(joining(","));
    if (!wrong.isEmpty()) {
      throw Failure.failed(
          "Kafka may drop records of the topic %s, which every new node needs. Run: kafka-configs.sh --alter --topic %1$s --add-config %s"
              .formatted(topic.name(), wrong));
    }
  }
}
