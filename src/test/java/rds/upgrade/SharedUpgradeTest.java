package rds.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.testing.Broker;
import rds.testing.SharedNode;

/**
 * The first release's Kafka records fill a new node, and one of its nodes goes on from its file.
 */
class SharedUpgradeTest {
  private static final String TOPIC = "rds-shared-released";
  private static final String PRICES =
      "SELECT sku, price, hex(picture), stock FROM prices ORDER BY sku";

  @Test
  void oldAndNewNodesShareAnOldLog(@TempDir Path folder) throws Exception {
    Broker broker = Broker.running();
    restoreLog(broker);
    Path files = Files.createDirectories(folder.resolve("old/shared"));
    Files.copy(Released.file("shared/released.sqlite"), files.resolve("released.sqlite"));
    Files.writeString(
        files.resolve("released.properties"),
        Released.text("shared/released.properties").replace("KAFKA_ADDRESS", broker.address()));

    try (SharedNode fresh = SharedNode.join(folder.resolve("new"), "released", broker);
        SharedNode old = SharedNode.join(folder.resolve("old"), "released", broker)) {
      assertThat(fresh.rows(PRICES))
          .containsExactly("anvil|120.5|00FF|NULL", "rope|4.25||NULL", "saw|15.0||7")
          .isEqualTo(old.rows(PRICES));
      old.written("UPDATE prices SET stock = 1");
      fresh.following().awaitRows("SELECT sum(stock) FROM prices", "3");
      SharedNode.awaitEqual(List.of(old, fresh));
    }
  }

  private static void restoreLog(Broker broker) throws Exception {
    try (Admin admin = broker.admin()) {
      // The records keep their times, whatever this machine's clock says.
      Map<String, String> settings =
          Map.of("retention.ms", "-1", "message.timestamp.after.max.ms", "" + Long.MAX_VALUE);
      admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1).configs(settings))).all().get();
    }
    try (KafkaProducer<String, byte[]> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.address()),
            new StringSerializer(),
            new ByteArraySerializer())) {
      for (String line : Released.text("shared/records.txt").lines().toList()) {
        String[] parts = line.split(" ", -1);
        ProducerRecord<String, byte[]> record =
            new ProducerRecord<>(
                TOPIC, 0, Long.valueOf(parts[0]), parts[1], Base64.getDecoder().decode(parts[2]));
        Stream.of(parts)
            .skip(3)
            .map(header -> header.split("=", 2))
            .forEach(header -> record.headers().add(header[0], header[1].getBytes(UTF_8)));
        producer.send(record).get();
      }
    }
  }
}
