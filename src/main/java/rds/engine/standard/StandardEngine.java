package rds.engine.standard;

import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import rds.database.DatabaseEngine;
import rds.database.Dialect;
import rds.database.JdbcSession;
import rds.database.Session;
import rds.schema.read.SchemaReader;

/** Any other database, through a driver that the user supplies. */
public final class StandardEngine
    implements DatabaseEngine, Dialect.Provider, SchemaReader.Provider {
  private static final Pattern ORACLE_LOGIN =
      Pattern.compile("(?s)(?<=:thin:|:oci:|:oci8:)[^/@]*(?:/(?<password>.*))?@");

  @Override
  public List<String> products() {
    return List.of();
  }

  @Override
  public boolean accepts(String url) {
    return true;
  }

  @Override
  public boolean isFallback() {
    return true;
  }

  @Override
  public Optional<Driver> driver(String url, ClassLoader drivers) {
    for (Driver driver : ServiceLoader.load(Driver.class, drivers)) {
      try {
        if (driver.acceptsURL(url)) {
          return Optional.of(driver);
        }
      } catch (SQLException e) {
        // A driver that cannot read the URL is not the one.
      }
    }
    return Optional.empty();
  }

  @Override
  public Optional<Pattern> loginInUrl() {
    return Optional.of(ORACLE_LOGIN);
  }

  @Override
  public String messageNoise() {
    return "(?s:; SQL statement:.*)";
  }

  @Override
  public Dialect dialect(JdbcSession session) {
    return new StandardDialect(session);
  }

  @Override
  public SchemaReader schemaReader(Session session) {
    return new StandardSchemaReader(session);
  }
}
