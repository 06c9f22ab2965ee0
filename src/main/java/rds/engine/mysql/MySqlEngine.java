package rds.engine.mysql;

import java.sql.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.capture.Fingerprints;
import rds.capture.log.DatabaseLog;
import rds.capture.triggers.TrackingTriggers;
import rds.database.DatabaseEngine;
import rds.database.Dialect;
import rds.database.JdbcSession;
import rds.database.Session;
import rds.schema.read.SchemaReader;
import rds.schema.write.DdlDialect;

/** MySQL and MariaDB, both through the MariaDB driver. */
public final class MySqlEngine
    implements DatabaseEngine,
        Dialect.Provider,
        Fingerprints.Provider,
        SchemaReader.Provider,
        DdlDialect.Provider,
        TrackingTriggers.Provider,
        DatabaseLog.Provider {
  private static final int LOCK_WAIT_TIMEOUT = 1205;

  @Override
  public List<String> products() {
    return List.of("MySQL", "MariaDB");
  }

  @Override
  public boolean accepts(String url) {
    return url.startsWith("jdbc:mariadb:") || url.startsWith("jdbc:mysql:");
  }

  @Override
  public Optional<Driver> driver(String url, ClassLoader drivers) {
    return Optional.of(new org.mariadb.jdbc.Driver());
  }

  @Override
  public Map<String, String> driverSettings(String url) {
    Map<String, String> settings = new HashMap<>(MySqlDialect.EXACT);
    settings.put("cachePrepStmts", "false");
    // MySQL's default login needs it wherever TLS is not asked for.
    settings.put("allowPublicKeyRetrieval", "true");
    settings.put("allowLocalInfile", "false");
    return settings;
  }

  @Override
  public String driverUrl(String url) {
    return MySqlTls.driverUrl(url);
  }

  @Override
  public boolean isLockTimeout(String state, int code) {
    return code == LOCK_WAIT_TIMEOUT;
  }

  @Override
  public String messageNoise() {
    return "^\\(conn=\\d+\\) | for column \\S*rds_\\S+ at row \\d+";
  }

  @Override
  public Dialect dialect(JdbcSession session) {
    return new MySqlDialect(session);
  }

  @Override
  public TrackingTriggers triggers(Session session) {
    return new MySqlTriggers(session);
  }

  @Override
  public DatabaseLog log(Session session) {
    return new MySqlBinlog(session);
  }

  @Override
  public SchemaReader schemaReader(Session session) {
    return new MySqlSchemaReader(session);
  }

  @Override
  public DdlDialect ddlDialect(Session session) {
    return new MySqlDdl(session);
  }

  @Override
  public Optional<String> fingerprint(Session session, Fingerprints.Rows rows) {
    return Optional.of(MySqlFingerprint.of(session, rows));
  }
}
