package rds.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.metadata.storage.Formatter;
import org.awaitility.Awaitility;

/**
 * A real Kafka of one node, as a process of its own, with a second port that wants TLS and SASL.
 */
public final class Broker {
  public static final String PASSWORD = "tell-nobody-9f3";
  private static Broker shared;

  private final int port = Servers.freePort();
  private final int securePort = Servers.freePort();
  private final Path folder;
  private Program program;

  private Broker() throws Exception {
    folder = Files.createTempDirectory(Servers.folder(), "kafka");
    Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
    String keys =
        " -genkeypair -keyalg EC -dname CN=kafka -ext san=ip:127.0.0.1 -storepass changeit -keystore keys.p12";
    try (Program make = new Program(folder, (keytool + keys).split(" "))) {
      make.ends(0);
    }
    Files.writeString(
        folder.resolve("server.properties"),
        """
        process.roles=broker,controller
        node.id=1
        log.dirs=data
        listeners=PLAINTEXT://127.0.0.1:%d,SASL_SSL://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
        controller.quorum.voters=1@127.0.0.1:%3$d
        controller.listener.names=CONTROLLER
        listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
        ssl.keystore.location=keys.p12
        ssl.keystore.password=changeit
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_rds="%s";
        log.cleaner.dedupe.buffer.size=2097152
        broker.heartbeat.interval.ms=200
        broker.session.timeout.ms=3000
        """
            .formatted(port, securePort, Servers.freePort(), PASSWORD));
    String data = folder.resolve("data").toString();
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setNodeId(1)
        .setClusterId("cmRzLXRlc3QtY2x1c3Rlcg")
        .setControllerListenerName("CONTROLLER")
        .addDirectory(data)
        .setMetadataLogDirectory(data)
        .run();
    Runtime.getRuntime().addShutdownHook(new Thread(this::kill));
  }

  /** The one of this JVM, running. */
  public static synchronized Broker running() throws Exception {
    assumeTrue(Servers.allowed());
    if (shared == null) {
      shared = new Broker();
    }
    shared.start();
    return shared;
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public String secureAddress() {
    return "127.0.0.1:" + securePort;
  }

  /** A client's properties for the secure port. */
  public String secureSettings(String password) {
    return """
        security.protocol=SASL_SSL
        ssl.truststore.location=%s
        ssl.truststore.password=changeit
        sasl.mechanism=PLAIN
        sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="rds" password="%s";
        """
        .formatted(folder.resolve("keys.p12"), password);
  }

  public Admin admin() {
    return Admin.create(Map.of("bootstrap.servers", address()));
  }

  /** How many records a topic has had. */
  public long end(String topic) throws Exception {
    TopicPartition partition = new TopicPartition(topic, 0);
    try (Admin admin = admin()) {
      return admin
          .listOffsets(Map.of(partition, OffsetSpec.latest()))
          .partitionResult(partition)
          .get()
          .offset();
    }
  }

  /** Starts it, unless it runs. */
  public void start() throws IOException {
    if (program != null && program.process.isAlive()) {
      return;
    }
    program =
        new Program(
            folder,
            "CLASSPATH=" + classPath(),
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "kafka.Kafka",
            "server.properties");
    try (Admin admin = admin()) {
      Awaitility.await()
          .atMost(Duration.ofMinutes(3))
          .ignoreExceptionsInstanceOf(ExecutionException.class)
          .failFast(() -> assertThat(program.process.isAlive()).as(program.output()).isTrue())
          .until(
              () ->
                  !admin
                      .describeCluster(new DescribeClusterOptions().timeoutMs(1000))
                      .nodes()
                      .get()
                      .isEmpty());
    }
  }

  /** As {@code kill -9}. */
  public void kill() {
    if (program != null) {
      program.close();
    }
  }

  /** Sends it a signal: after STOP it keeps its connections and answers nothing, until CONT. */
  public void signal(String name) throws Exception {
    try (Program kill =
        new Program(folder, "sh", "-c", "kill -" + name + " " + program.process.pid())) {
      kill.ends(0);
    }
  }

  private static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(entry -> !entry.isEmpty())
        .map(entry -> Path.of(entry).toAbsolutePath().toString())
        .collect(joining(File.pathSeparator));
  }
}
