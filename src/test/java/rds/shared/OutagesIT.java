package rds.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rds.Limit;
import rds.Progress;
import rds.Threads;
import rds.database.ReplicatedWrites;
import rds.database.Session;
import rds.testing.Program;
import rds.testing.SharedNode;
import rds.testing.TestSite;

/** Nodes and brokers that die, as real processes. */
class OutagesIT extends SharedSuite {
  private static final String ACCOUNTS =
      "CREATE TABLE accounts (id INTEGER PRIMARY KEY, balance INT); INSERT INTO accounts VALUES (1, 0), (2, 0), (3, 0)";
  private static final String BULK = "SELECT count(*) FROM bulk";

  /** The large write is twice the heap of the processes that make and apply it. */
  @Test
  void allEndEqualAfterAKillInMidApplyAndABrokerCrashAmidWritersAndNoReaderSeesHalfAWrite()
      throws Exception {
    SharedNode a = following("a");
    SharedNode b = following("b");
    a.written(ACCOUNTS + "; CREATE TABLE bulk (id INTEGER PRIMARY KEY, v TEXT)");
    SharedNode victim = join("victim");
    b.awaitRows(BULK, "0");
    AtomicBoolean going = new AtomicBoolean(true);
    Set<String> seen = ConcurrentHashMap.newKeySet();
    AtomicInteger confirmed = new AtomicInteger();
    AtomicInteger unknown = new AtomicInteger();
    List<CompletableFuture<Boolean>> busy = new ArrayList<>();
    busy.add(
        repeat(
            going,
            () ->
                nodes
                    .subList(0, 3)
                    .forEach(
                        node ->
                            seen.addAll(
                                node.rows("SELECT sum(balance), (" + BULK + ") FROM accounts")))));
    for (SharedNode node : List.of(a, b)) {
      SchemaMember member = node.site().site().shared().named(schema);
      String transfer =
          "UPDATE accounts SET balance = balance - 1 WHERE id = %d; UPDATE accounts SET balance = balance + 1 WHERE id = 3"
              .formatted(busy.size());
      busy.add(
          repeat(
              going,
              () -> {
                try {
                  member.write(transfer, new Progress());
                  confirmed.incrementAndGet();
                } catch (ReplicatedWrites.Trouble e) {
                  unknown.addAndGet(e.getMessage().startsWith("Nothing was written") ? 0 : 1);
                }
              }));
    }
    try {
      Files.writeString(
          folder.resolve("bulk.sql"),
          "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000)"
              + " INSERT INTO bulk SELECT i, hex(randomblob(20)) || hex(zeroblob(480)) FROM n");
      try (Program write = rds(a, "shared", "write", schema, "bulk.sql")) {
        assertThat(write.ends(0)).contains("100,000 inserted");
      }
      File wal = new File(victim.file() + "-wal");
      try (Program applying = rds(victim, "shared", "join", schema, "--kafka", broker.address())) {
        await()
            .atMost(Duration.ofMinutes(2))
            .pollInterval(Duration.ofMillis(5))
            .until(() -> wal.length() > 1_000_000 || !applying.process.isAlive());
      }
      assertThat(victim.rows(BULK)).singleElement().isIn("0", "100000");

      broker.kill();
      broker.start();
      int before = confirmed.get();
      await().atMost(Duration.ofMinutes(2)).until(() -> confirmed.get() > before + 4);
    } finally {
      going.set(false);
      busy.forEach(Threads::join);
    }

    try (Program again = rds(victim, "shared", "join", schema, "--kafka", broker.address())) {
      again.ends(0);
    }
    SharedNode late = join("late").following();
    victim.following();
    String all =
        "SELECT *, (SELECT group_concat(balance) FROM accounts), (SELECT count(*) || ' ' || sum(unicode(v) * id + length(v)) FROM bulk) FROM rds_shared";
    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(
            () -> assertThat(nodes.stream().map(node -> node.rows(all)).distinct()).hasSize(1));
    assertThat(Integer.parseInt(late.rows("SELECT balance FROM accounts WHERE id = 3").get(0)))
        .isBetween(confirmed.get(), confirmed.get() + unknown.get());
    assertThat(seen).containsExactlyInAnyOrder("0|0", "0|100000");
  }

  @Test
  void whileKafkaIsSilentReadsGoOnWithoutItsClassesAndWritesSayWhatBecameOfThem() throws Exception {
    SharedNode node = join("node");
    node.written(ACCOUNTS);
    node.site()
        .response(
            "All",
            "<Task><Database>%s</Database><SyncTable><Name>accounts</Name></SyncTable></Task>"
                .formatted(schema));
    node.site()
        .response(
            "Take",
            "<Task><Database>%s</Database><ReceiveTable><Name>accounts</Name><Key>id</Key></ReceiveTable></Task>"
                .formatted(schema));
    String token = node.site().ok("account", "add", "sender");
    node.site().ok("grant", "Take", "sender", "--write");
    System.setProperty(Limit.KAFKA_SECONDS.property(), "2");
    String url = node.site().serve().url("/RDSResponder");
    node.site().okPiped(token, "remote", "add", url, "--token-file", "-");
    String push =
        "<Task><SendTable><URL>%s?task=Take</URL><SQL>SELECT 4 AS id</SQL></SendTable></Task>"
            .formatted(url);
    try (Session underWay =
        await()
            .atMost(Duration.ofMinutes(1))
            .ignoreExceptions()
            .until(() -> begin(node, "DELETE FROM accounts WHERE id = 1"), Objects::nonNull)) {
      broker.signal("STOP");
      try (Program read =
          new Program(
              folder,
              "JAVA_OPTS=-Xlog:class+load",
              "RDS_HOME=" + node.site().home.folder(),
              Program.RDS,
              "export",
              "All",
              "all.xml")) {
        assertThatThrownBy(underWay::commit).hasMessageContaining("It may still take effect");
        assertThat(read.ends(0))
            .contains("rds.shared.SchemaMember ")
            .doesNotContain("org.apache.kafka");
      }
      assertThat(folder.resolve("all.xml")).content().contains("<End rows=\"3\"");
      assertFails(
          node.write("DELETE FROM accounts"),
          1,
          "Nothing was written",
          "Kafka at " + broker.address() + " does not answer");
      TestSite.Result pushed = node.site().piped(push, "run", "-");
      assertFails(pushed, 1, "Nothing was written", "Kafka");
      assertThat(pushed.err()).doesNotContain(broker.address());
      assertFails(node.site().rds("shared", "status"), 1, "does not answer");
    } finally {
      System.setProperty(Limit.KAFKA_SECONDS.property(), "60");
      broker.signal("CONT");
    }
    node.written("DELETE FROM accounts WHERE id = 2");
    assertThat(join("late").rows("SELECT id FROM accounts WHERE id > 1")).containsExactly("3");
  }

  private Program rds(SharedNode node, String... args) throws IOException {
    Stream<String> start =
        Stream.of(
            "JAVA_OPTS=-Xmx48m -Drds.limit.kafkaSeconds=60",
            "RDS_HOME=" + node.site().home.folder(),
            Program.RDS);
    return new Program(folder, Stream.concat(start, Stream.of(args)).toArray(String[]::new));
  }

  private static CompletableFuture<Boolean> repeat(AtomicBoolean going, Runnable work) {
    return Threads.start(
        "busy",
        () -> {
          while (going.get()) {
            work.run();
            LockSupport.parkNanos(50_000_000);
          }
          return true;
        });
  }
}
