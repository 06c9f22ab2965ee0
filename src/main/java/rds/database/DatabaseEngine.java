package rds.database;

import java.sql.Driver;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.regex.Pattern;

/**
 * One vendor's databases, as far as they must be known without a connection. Each engine is listed
 * in {@code META-INF/services}, and is also a {@code Dialect.Provider}. It offers any further
 * feature by implementing that feature's own {@code Provider}.
 *
 * <p>All engines are loaded, whichever drivers are there, so only {@link #driver} may use one.
 */
public interface DatabaseEngine {
  List<DatabaseEngine> ALL =
      ServiceLoader.load(DatabaseEngine.class, DatabaseEngine.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .toList();

  /** The engine that accepts the URL, or else the fallback. */
  static DatabaseEngine of(String url) {
    return ALL.stream()
        .filter(engine -> engine.accepts(url))
        .min(Comparator.comparing(DatabaseEngine::isFallback))
        .orElseThrow();
  }

  /** The names of its products, for messages. */
  List<String> products();

  boolean accepts(String url);

  /** Whether it gives way to any other engine that accepts a URL. */
  default boolean isFallback() {
    return false;
  }

  /** The driver for the URL, if it is built in or {@code drivers} has it. */
  Optional<Driver> driver(String url, ClassLoader drivers);

  /** The names on Maven Central of the jars that hold a driver which is not built in. */
  default Optional<String> driverJars(String url) {
    return Optional.empty();
  }

  /** A user's URL as the driver must get it. */
  default String driverUrl(String url) {
    return url;
  }

  /** The driver's settings that keep values exact. */
  default Map<String, String> driverSettings(String url) {
    return Map.of();
  }

  /** A login in a URL, in a form other than {@code //user:password@}. Its group is "password". */
  default Optional<Pattern> loginInUrl() {
    return Optional.empty();
  }

  /** Whether a server may keep connections between sessions. */
  default boolean isPooled() {
    return true;
  }

  // An error does not say which engine it is from, so every engine is asked about every error.

  default boolean isLockTimeout(String state, int code) {
    return false;
  }

  /** Whether trying again may help, though the standard's SQL states do not say so. */
  default boolean isTransient(String state, int code) {
    return false;
  }

  /** Whether the login lacks a right, though the standard's SQL states do not say so. */
  default boolean isForbidden(String state, int code) {
    return false;
  }

  /** A regular expression for the parts of its error messages that tell a user nothing. */
  String messageNoise();
}
