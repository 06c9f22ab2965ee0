package rds.engine.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Random;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.client.Client;
import org.mariadb.jdbc.export.SslMode;
import org.mariadb.jdbc.plugin.TlsSocketPlugin;
import org.mariadb.jdbc.plugin.tls.TlsSocketPluginLoader;
import rds.Failure;
import rds.Limit;
import rds.Threads;
import rds.database.Session;

/** Sets up a client of the binary log, with the server, login and TLS that a session has. */
final class BinlogConnection {
  /** The library tells of each step in connecting. The field keeps the level. */
  private static final Logger LIBRARY_LOG = Logger.getLogger("com.github.shyiko.mysql.binlog");

  /** With this, MariaDB sends the event that begins each transaction. */
  private static final int KNOWS_GTIDS = 4;

  static {
    LIBRARY_LOG.setLevel(Level.SEVERE);
  }

  private BinlogConnection() {}

  static String grant(Session session) {
    return "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s;"
        .formatted(BinlogTable.account(session));
  }

  /** Closing the socket ends the client, at whichever step it is. */
  static BinaryLogClient client(Session session, BinlogPlace start, Socket socket)
      throws SQLException {
    Client driver = session.call(c -> c.unwrap(org.mariadb.jdbc.Connection.class).getClient());
    Configuration settings = driver.getContext().getConf();
    HostAddress host = driver.getHostAddress();
    if (host == null || host.localSocket != null || host.pipe != null) {
      throw Failure.wrong("The binary log is read over TCP. Give the URL a host and a port.");
    }
    BinaryLogClient client =
        new BinaryLogClient(
            host.host,
            host.port,
            requireNonNullElse(settings.user(), ""),
            requireNonNullElse(settings.password(), ""));
    // A server drops a reader when another comes with the same id.
    client.setServerId(new Random().nextInt(1 << 30, Integer.MAX_VALUE));
    client.setBinlogFilename(start.file());
    client.setBinlogPosition(start.offset());
    client.setMariaDbSlaveCapability(KNOWS_GTIDS);
    client.setKeepAlive(false);
    client.setThreadFactory(Threads.named("rds-log-reader"));
    client.setConnectTimeout(1000 * Limit.CONNECT_SECONDS.value());
    // Each side gives the other up after the same silence.
    int patience = Limit.LOG_READER_SECONDS.asInt();
    client.setNetWriteTimeout(patience);
    client.setHeartbeatInterval(250L * patience);
    client.setSocketFactory(
        () -> {
          socket.setSoTimeout(1000 * patience);
          return socket;
        });
    SslMode mode = requireNonNullElse(host.sslMode, settings.sslMode());
    client.setSSLMode(
        switch (mode) {
          case DISABLE -> SSLMode.DISABLED;
          case ALLOW -> SSLMode.PREFERRED;
          case TRUST -> SSLMode.REQUIRED;
          case VERIFY_CA -> SSLMode.VERIFY_CA;
          case VERIFY_FULL -> SSLMode.VERIFY_IDENTITY;
        });
    if (mode != SslMode.DISABLE) {
      SSLSocketFactory tls = tls(driver, mode);
      client.setSslSocketFactory(
          plain -> {
            try {
              return (SSLSocket) tls.createSocket(plain, host.host, host.port, true);
            } catch (IOException e) {
              throw new SocketException(e.getMessage());
            }
          });
    }
    return client;
  }

  /**
   * Given no certificate to trust, the driver accepts any and checks it later, in a step of the
   * login that the library does not take. So the JVM's own trust decides then.
   */
  private static SSLSocketFactory tls(Client driver, SslMode mode) throws SQLException {
    Configuration settings = driver.getContext().getConf();
    TlsSocketPlugin plugin = TlsSocketPluginLoader.get(settings.tlsSocketType());
    boolean byJvm =
        (mode == SslMode.VERIFY_CA || mode == SslMode.VERIFY_FULL)
            && settings.serverSslCert() == null
            && settings.trustStore() == null;
    TrustManager[] trust =
        byJvm
            ? null
            : plugin.getTrustManager(
                settings, driver.getExceptionFactory(), driver.getHostAddress());
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(plugin.getKeyManager(settings, driver.getExceptionFactory()), trust, null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new SQLException(e);
    }
  }
}
