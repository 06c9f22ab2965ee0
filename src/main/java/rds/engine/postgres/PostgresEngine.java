package rds.engine.postgres;

import java.sql.Driver;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import rds.capture.Fingerprints;
import rds.capture.log.DatabaseLog;
import rds.capture.triggers.TrackingTriggers;
import rds.database.CommitMarks;
import rds.database.DatabaseEngine;
import rds.database.Dialect;
import rds.database.JdbcSession;
import rds.database.Session;
import rds.schema.read.SchemaReader;
import rds.schema.write.DdlDialect;

/** PostgreSQL. */
public final class PostgresEngine
    implements DatabaseEngine,
        Dialect.Provider,
        Fingerprints.Provider,
        SchemaReader.Provider,
        DdlDialect.Provider,
        TrackingTriggers.Provider,
        DatabaseLog.Provider,
        CommitMarks.Provider {
  /**
   * The driver warns of a URL that it cannot read by printing it whole. The field keeps the level.
   */
  private static final Logger DRIVER_LOG = Logger.getLogger("org.postgresql");

  static {
    DRIVER_LOG.setLevel(Level.SEVERE);
  }

  @Override
  public List<String> products() {
    return List.of("PostgreSQL");
  }

  @Override
  public boolean accepts(String url) {
    return url.startsWith("jdbc:postgresql:");
  }

  @Override
  public Optional<Driver> driver(String url, ClassLoader drivers) {
    return Optional.of(new org.postgresql.Driver());
  }

  @Override
  public Map<String, String> driverSettings(String url) {
    // Statements prepared on the server switch to binary values, whose text differs.
    return Map.of("prepareThreshold", "0", "ApplicationName", "rds", "tcpKeepAlive", "true");
  }

  @Override
  public boolean isLockTimeout(String state, int code) {
    return state.equals("55P03");
  }

  /** The server is shutting down or starting. */
  @Override
  public boolean isTransient(String state, int code) {
    return state.startsWith("57P0");
  }

  @Override
  public CommitMarks marks(Session session) {
    return new PostgresCommitMarks(session);
  }

  @Override
  public String messageNoise() {
    return "^ERROR: |(?s:\n +(Where|Position): .*)";
  }

  @Override
  public Dialect dialect(JdbcSession session) {
    return new PostgresDialect(session);
  }

  @Override
  public TrackingTriggers triggers(Session session) {
    return new PostgresTriggers(session);
  }

  @Override
  public DatabaseLog log(Session session) {
    return new PostgresWal(session);
  }

  @Override
  public SchemaReader schemaReader(Session session) {
    return new PostgresSchemaReader(session);
  }

  @Override
  public DdlDialect ddlDialect(Session session) {
    return new PostgresDdl(session);
  }

  @Override
  public Optional<String> fingerprint(Session session, Fingerprints.Rows rows) {
    return PostgresFingerprint.of(session, rows);
  }
}
