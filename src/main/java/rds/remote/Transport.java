package rds.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Collection;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.auth.SystemDefaultCredentialsProvider;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.springframework.util.function.SingletonSupplier;
import rds.Failure;
import rds.Limit;

/** Sets up every HTTP client of RDS, so that none retries, redirects or decodes unasked. */
public final class Transport {
  private static final int CONNECTIONS = 500;

  private Transport() {}

  /**
   * A client for other people's servers, by way of the system's proxy. With no PEM, it trusts the
   * JVM's CAs.
   */
  public static CloseableHttpClient trusting(String pem) {
    Duration connect = Duration.ofSeconds(Limit.CONNECT_SECONDS.value());
    Duration silence = Duration.ofSeconds(Limit.STALL_SECONDS.value());
    // Made on first use: setting up TLS would double the time of a small run over plain http.
    Supplier<TlsSocketStrategy> tls =
        SingletonSupplier.of(() -> new DefaultClientTlsStrategy(context(pem)));
    return builder(tls, connect, silence, CONNECTIONS)
        .setRoutePlanner(new SystemDefaultRoutePlanner(null))
        .setDefaultCredentialsProvider(new SystemDefaultCredentialsProvider())
        .setUserAgent("RemoteDataSync")
        .evictIdleConnections(TimeValue.ofSeconds(30))
        .build();
  }

  /** What all clients share. */
  public static HttpClientBuilder builder(
      Supplier<TlsSocketStrategy> tls, Duration connect, Duration silence, int connections) {
    Http1Config limits =
        Http1Config.custom()
            .setBufferSize(1 << 16)
            .setMaxLineLength(1 << 16)
            .setMaxHeaderCount(200)
            .build();
    ConnectionConfig timeouts =
        ConnectionConfig.custom()
            .setConnectTimeout(Timeout.of(connect))
            .setSocketTimeout(Timeout.of(silence))
            // The check blocks for a millisecond, which a request straight after another is spared.
            .setValidateAfterInactivity(TimeValue.ofMilliseconds(50))
            .build();
    return HttpClients.custom()
        .setConnectionManager(
            PoolingHttpClientConnectionManagerBuilder.create()
                .setConnectionFactory(
                    ManagedHttpClientConnectionFactory.builder().http1Config(limits).build())
                .setTlsSocketStrategy(
                    (socket, host, port, attachment, context) ->
                        tls.get().upgrade(socket, host, port, attachment, context))
                .setDefaultConnectionConfig(timeouts)
                .setMaxConnPerRoute(connections)
                .setMaxConnTotal(connections)
                .build())
        .setDefaultRequestConfig(RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
        .disableAutomaticRetries()
        .disableRedirectHandling()
        .disableContentCompression()
        .disableCookieManagement();
  }

  public static SSLContext trustingOnly(Collection<? extends Certificate> certificates)
      throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (Certificate each : certificates) {
      store.setCertificateEntry("ca" + store.size(), each);
    }
    return SSLContexts.custom().loadTrustMaterial(store, null).build();
  }

  private static SSLContext context(String pem) {
    try {
      InputStream in = new ByteArrayInputStream(pem.getBytes(UTF_8));
      return pem.isEmpty()
          ? SSLContexts.createSystemDefault()
          : trustingOnly(CertificateFactory.getInstance("X.509").generateCertificates(in));
    } catch (GeneralSecurityException | IOException e) {
      throw Failure.wrong(
          "The remote's CA file holds no PEM certificate. Add the remote again with --ca-file.");
    }
  }
}
