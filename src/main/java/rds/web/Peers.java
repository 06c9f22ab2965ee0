package rds.web;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.NoopHostnameVerifier;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.io.CloseMode;
import org.springframework.boot.ssl.pem.PemContent;
import rds.Failure;
import rds.Threads;
import rds.remote.Transport;
import rds.site.cluster.Cluster;
import rds.site.store.Setting;
import rds.site.store.Settings;

/** The nodes of a cluster that this one can reach, and its connections to them. */
final class Peers implements AutoCloseable {
  /** Carries a node's id: in its answer to {@code /health}, and on a call that it passes on. */
  static final String HEADER = "RDS-Node";

  private static final int CONNECTIONS = 10_000;

  private final Cluster cluster;
  final CloseableHttpClient http;
  private final ScheduledExecutorService prober =
      Executors.newSingleThreadScheduledExecutor(Threads.named("rds-peers"));
  private volatile List<Cluster.Node> reached = List.of();

  Peers(Cluster cluster, Settings settings) {
    this.cluster = cluster;
    TlsSocketStrategy tls =
        settings
            .text(Setting.TLS_CERTIFICATE)
            .map(Peers::trustingOnly)
            .orElseGet(DefaultClientTlsStrategy::createSystemDefault);
    http =
        Transport.builder(() -> tls, Duration.ofSeconds(2), Duration.ofMinutes(10), CONNECTIONS)
            .disableAuthCaching()
            .build();
    Threads.repeat(prober, Duration.ofSeconds(1), "look for other nodes", this::probe);
  }

  /** This node, and those that have just answered it. */
  List<Cluster.Node> reached() {
    return reached;
  }

  /** The node that this work falls to, unless that is this one. */
  Optional<Cluster.Node> other(String work) {
    return Cluster.choose(reached, work).filter(node -> !node.id().equals(cluster.self()));
  }

  String self() {
    return cluster.self();
  }

  private void probe() {
    reached =
        cluster.nodes().stream()
            .filter(node -> node.up() && (node.id().equals(cluster.self()) || answers(node)))
            .toList();
  }

  /** From this machine, its URL may lead to another server, which must get no caller's token. */
  private boolean answers(Cluster.Node node) {
    if (node.url() == null) {
      return false;
    }
    try {
      HttpGet health = new HttpGet(node.url() + "/health");
      health.setConfig(
          RequestConfig.custom()
              .setProtocolUpgradeEnabled(false)
              .setResponseTimeout(5, TimeUnit.SECONDS)
              .build());
      return http.execute(
          health,
          response -> {
            Header id = response.getFirstHeader(HEADER);
            return id != null && id.getValue().equals(node.id());
          });
    } catch (IOException | IllegalArgumentException e) {
      return false;
    }
  }

  /** The site's certificate names the site and not its nodes, so a node is known by having it. */
  private static TlsSocketStrategy trustingOnly(String certificate) {
    try {
      return new DefaultClientTlsStrategy(
          Transport.trustingOnly(
              PemContent.load(Path.of(certificate)).getCertificates().subList(0, 1)),
          HostnameVerificationPolicy.CLIENT,
          NoopHostnameVerifier.INSTANCE);
    } catch (GeneralSecurityException | IOException e) {
      throw Failure.wrong(
          "Cannot read the certificate in " + certificate + ". Check tls-certificate.");
    }
  }

  @Override
  public void close() {
    prober.shutdownNow();
    http.close(CloseMode.IMMEDIATE);
  }
}
