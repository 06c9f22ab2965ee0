package rds.testing;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;

/** Makes a real database one that RDS has never heard of, by changing only its product's name. */
public final class DisguisedDriver implements Driver {
  private static final String PREFIX = "jdbc:disguised:";

  static {
    try {
      DriverManager.registerDriver(new DisguisedDriver());
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public static TestDb of(TestDb real) {
    return new TestDb(real.engine(), real.url().replaceFirst("jdbc:", PREFIX));
  }

  @Override
  public Connection connect(String url, Properties settings) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    Connection real = DriverManager.getConnection(url.replace(PREFIX, "jdbc:"), settings);
    DatabaseMetaData meta =
        answering(DatabaseMetaData.class, real.getMetaData(), "getDatabaseProductName", "Unknown");
    return answering(Connection.class, real, "getMetaData", meta);
  }

  private static <T> T answering(Class<T> type, T real, String question, Object answer) {
    return type.cast(
        Proxy.newProxyInstance(
            DisguisedDriver.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals(question) ? answer : method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties settings) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }
}
