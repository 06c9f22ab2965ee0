package rds.site.databases;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import rds.database.Address;
import rds.database.Database;
import rds.site.store.Home;
import rds.site.store.Setting;
import rds.site.store.Settings;

/** Opens a site's databases with the drivers in its home, and keeps a server's pools. */
public final class Connections implements AutoCloseable {
  private final Home home;
  final boolean pooled;
  private final Settings settings;
  final DatabasePolicy policy;
  private final Map<String, Opened> opened = new HashMap<>();

  private record Opened(Address address, Database database) {}

  public Connections(Home home, boolean pooled, Settings settings, DatabasePolicy policy) {
    this.home = home;
    this.pooled = pooled;
    this.settings = settings;
    this.policy = policy;
  }

  /** The database that is kept under this name. A new address opens it anew. */
  synchronized Database named(String name, Address address) {
    Opened old = opened.get(name);
    if (old != null && old.address().equals(address)) {
      return old.database();
    }
    close(name);
    policy.check(address);
    Database database =
        pooled
            ? Database.pooled(address, DriverJars.in(home.drivers()), poolSize())
            : Database.direct(address, DriverJars.in(home.drivers()));
    opened.put(name, new Opened(address, database));
    return database;
  }

  /** A database that connects anew for each session. */
  public Database direct(Address address) {
    policy.check(address);
    return Database.direct(address, DriverJars.in(home.drivers()));
  }

  /** Fetches and runs cannot take the last connections, which are the admin's. */
  private int poolSize() {
    return settings.number(Setting.FETCHES_AT_ONCE) + settings.number(Setting.RUNS_AT_ONCE) + 4;
  }

  synchronized void close(String name) {
    Opened old = opened.remove(name);
    if (old != null) {
      old.database().close();
    }
  }

  @Override
  public synchronized void close() {
    List.copyOf(opened.keySet()).forEach(this::close);
  }
}
