package rds.shared;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import rds.testing.Broker;
import rds.testing.SharedNode;
import rds.testing.TestSite;

/** What happens to the log itself, and the way to it. */
class LogTest extends SharedSuite {
  private static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, v)";
  private static final String ROWS = "SELECT * FROM t";

  /** The records are made from the manual alone. */
  @Test
  void piecesOfOtherWritersDeadOrAliveAndForeignRecordsHoldNobodyUp() throws Exception {
    SharedNode node = following("node");
    node.written(TABLE);
    ByteArrayOutputStream frames = new ByteArrayOutputStream();
    frames.write(frame("ADD", "t", "id", "v"));
    frames.write(frame("1", "'one'", "2", "2.5"));
    byte[] edits = Zstd.compress(frames.toByteArray());

    long first = send("slow", Arrays.copyOf(edits, 9), "rds-format", "1");
    send("dead", edits, "rds-format", "1");
    send("foreign", new byte[] {1});
    node.written("INSERT INTO t VALUES (3, randomblob(1500000))");
    assertThat(broker.end(topic)).isGreaterThan(6);
    assertThat(node.rows("SELECT id FROM t")).containsExactly("3");
    send(
        "slow",
        Arrays.copyOfRange(edits, 9, edits.length),
        "rds-format",
        "1",
        "rds-base",
        "0",
        "rds-strict",
        "false",
        "rds-pieces",
        "1",
        "rds-first",
        "" + first);

    node.awaitRows(
        "SELECT id, typeof(v), length(v) FROM t", "1|text|3", "2|real|3", "3|blob|1500000");
    assertThat(join("late").dump()).isEqualTo(node.dump());

    send("newer", edits, "rds-format", "2");
    assertFails(node.write("DELETE FROM t"), 1, "Nothing was written", "newer RDS");
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertFails(node.site().rds("shared", "status"), 1, "newer RDS"));
  }

  @Test
  void aNodeWhoseTopicWasMadeAnewSaysSoHoweverLongTheNewOneGrows() throws Exception {
    SharedNode old = following("old");
    old.written(TABLE + "; INSERT INTO t VALUES (1, 'old')");
    try (Admin admin = broker.admin()) {
      admin.deleteTopics(List.of(topic)).all().get();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> !admin.listTopics().names().get().contains(topic));
    }
    assertFails(old.site().rds("shared", "status"), 1, "is gone");

    SharedNode fresh = join("fresh");
    fresh.written(TABLE);
    fresh.written("INSERT INTO t VALUES (2, 'new')");
    assertFails(old.write("DELETE FROM t"), 1, "Nothing was written", "made anew");
    assertFails(old.site().rds("shared", "status"), 1, "made anew");
    assertThat(old.rows(ROWS)).containsExactly("1|old");
    String[] admin = TestSite.bearer(old.site().ok("account", "add", "monitor", "--admin"));
    old.site().serve();
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(old.site().get("/metrics", admin).body())
                    .contains("rds_shared_troubled{schema=\"" + schema + "\"} 1"));
    assertThat(old.site().get("/health/tasks").statusCode()).isEqualTo(503);
    TestSite.Result status = old.site().rds("status");
    assertThat(status.status()).isOne();
    assertThat(status.out()).contains("shared schema \"" + schema, "made anew");

    old.site().ok("shared", "leave", schema);
    old.site().ok("status");
    old.close();
    Files.delete(old.file());
    catchUp(old);
    assertThat(old.rows(ROWS)).containsExactly("2|new");
  }

  @Test
  void aTrimmedLogStopsNodesThatNeedItsStartUntilTheyGetAPeersCopy() throws Exception {
    SharedNode behind = join("behind");
    SharedNode current = join("current");
    current.written(TABLE);
    current.written("INSERT INTO t VALUES (1, 1)");
    try (Admin admin = broker.admin()) {
      admin
          .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
          .all()
          .get();
    }
    assertFails(behind.site().rds("shared", "status"), 1, "no longer has the offset 0");
    assertFails(behind.write(TABLE), 1, "no longer has the offset 0");

    behind.site().ok("shared", "leave", schema);
    Files.delete(behind.file());
    current.db().sql("VACUUM INTO '" + behind.file() + "'");
    current.written("INSERT INTO t VALUES (2, 2)");
    catchUp(behind);
    assertThat(behind.dump()).isEqualTo(current.dump());
  }

  @Test
  void aTopicThatWouldForgetIsRefused() throws Exception {
    try (Admin admin = broker.admin()) {
      admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
    }
    TestSite site = new TestSite(folder);
    assertFails(
        site.rds("shared", "join", schema, "--kafka", broker.address()),
        1,
        "--add-config retention.ms=-1");
    assertThat(site.ok("database", "list")).doesNotContain(schema + ".sqlite");
  }

  @Test
  void aFileThatAnotherProgramEditedShowsOnceItJudgesAWriteOtherwise() {
    SharedNode a = join("a");
    a.written(TABLE + "; INSERT INTO t VALUES (1, 1)");
    SharedNode edited = join("edited");
    edited.db().sql("UPDATE t SET v = 7");
    a.written("UPDATE t SET v = 2");
    catchUp(edited);
    assertFails(a.site().rds("shared", "status"), 1, "other writes than edited");
  }

  @Test
  void tlsAndSaslWorkAndThePasswordIsNeverShownOrStoredPlain() throws IOException {
    SharedNode node = new SharedNode(new TestSite(folder.resolve("secure")), schema);
    nodes.add(node);
    String[] join = {
      "shared", "join", schema, "--kafka", broker.secureAddress(), "--kafka-config", "-"
    };
    String right = broker.secureSettings(Broker.PASSWORD);
    List<TestSite.Result> results =
        List.of(
            node.site().piped(broker.secureSettings(Broker.PASSWORD + "x"), join),
            node.site()
                .piped(right.replace("password=\"", "password=\"\" ").replace("\";", ";"), join),
            node.site().piped(right.replaceAll("ssl\\.truststore.*", ""), join),
            node.site().piped(right, join),
            node.write(TABLE + "; INSERT INTO t VALUES (1, 1)"),
            node.site().rds("shared", "status"));
    assertFails(results.get(0), 1, "Cannot log in", "Invalid username or password");
    assertFails(results.get(1), 1, "sasl.jaas.config");
    assertFails(results.get(2), 1, "SSL handshake failed");
    assertThat(results.subList(3, 6)).allMatch(result -> result.status() == 0);
    assertThat(results.toString()).doesNotContain("nobody");
    assertThat(join("plain").rows(ROWS)).containsExactly("1|1");
    try (Stream<Path> files = Files.walk(node.site().home.folder())) {
      assertThat(files.filter(Files::isRegularFile))
          .allSatisfy(
              file -> assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("nobody"));
    }
  }

  private static byte[] frame(String... values) {
    ByteBuffer frame = ByteBuffer.allocate(100).order(ByteOrder.LITTLE_ENDIAN).putInt(0);
    Stream.of(values).forEach(value -> frame.putInt(value.length()).put(value.getBytes(UTF_8)));
    return Arrays.copyOf(frame.putInt(0, frame.position() - 4).array(), frame.position());
  }

  private long send(String key, byte[] value, String... headers) throws Exception {
    var record = new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), value);
    for (int i = 0; i < headers.length; i += 2) {
      record.headers().add(headers[i], headers[i + 1].getBytes(UTF_8));
    }
    Map<String, Object> settings = Map.of("bootstrap.servers", broker.address());
    try (var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      return producer.send(record).get().offset();
    }
  }
}
