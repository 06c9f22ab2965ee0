package rds.engine.sqlite;

import java.sql.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.capture.Fingerprints;
import rds.capture.triggers.TrackingTriggers;
import rds.database.DatabaseEngine;
import rds.database.Dialect;
import rds.database.JdbcSession;
import rds.database.Session;
import rds.schema.read.SchemaReader;
import rds.schema.write.DdlDialect;

/** SQLite. */
public final class SqliteEngine
    implements DatabaseEngine,
        Dialect.Provider,
        Fingerprints.Provider,
        SchemaReader.Provider,
        DdlDialect.Provider,
        TrackingTriggers.Provider {
  private static final int BUSY = 5;

  @Override
  public List<String> products() {
    return List.of("SQLite");
  }

  @Override
  public boolean accepts(String url) {
    return url.startsWith("jdbc:sqlite:");
  }

  @Override
  public Optional<Driver> driver(String url, ClassLoader drivers) {
    return Optional.of(new org.sqlite.JDBC());
  }

  @Override
  public Map<String, String> driverSettings(String url) {
    // A work table has two columns more than its target, which may have SQLite's usual 2,000.
    Map<String, String> settings =
        new HashMap<>(Map.of("jdbc.get_generated_keys", "false", "limit_column", "2010"));
    if (!url.contains("busy_timeout")) {
      settings.put("busy_timeout", "60000");
    }
    return settings;
  }

  /**
   * An idle connection would go on with a file that a restore has replaced. It would also keep the
   * old file's write-ahead log alive, for SQLite to apply to the new one.
   */
  @Override
  public boolean isPooled() {
    return false;
  }

  @Override
  public boolean isTransient(String state, int code) {
    return state.isEmpty() && code == BUSY;
  }

  @Override
  public String messageNoise() {
    return "^\\[SQLITE_\\w+] ";
  }

  @Override
  public Dialect dialect(JdbcSession session) {
    return new SqliteDialect(session);
  }

  @Override
  public TrackingTriggers triggers(Session session) {
    return new SqliteTriggers(session);
  }

  @Override
  public SchemaReader schemaReader(Session session) {
    return new SqliteSchemaReader(session);
  }

  @Override
  public DdlDialect ddlDialect(Session session) {
    return new SqliteDdl(session);
  }

  @Override
  public Optional<String> fingerprint(Session session, Fingerprints.Rows rows) {
    return SqliteFingerprint.of(session, rows);
  }
}
