package rds.testing;

import rds.Limit;

/** A system property that holds until it is closed. */
public record SystemProperty(String name) implements AutoCloseable {
  public static SystemProperty of(String name, Object value) {
    System.setProperty(name, value.toString());
    return new SystemProperty(name);
  }

  public static SystemProperty of(Limit limit, long value) {
    return of(limit.property(), value);
  }

  @Override
  public void close() {
    System.clearProperty(name);
  }
}
