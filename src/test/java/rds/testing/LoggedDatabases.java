package rds.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import rds.capture.log.LogReaders;
import rds.capture.log.LogRegistry;
import rds.database.Address;
import rds.database.Database;
import rds.database.Databases;

/** One database under every name, whose tables can be tracked by log without a site. */
final class LoggedDatabases implements Databases, LogReaders.Provider, LogRegistry {
  /** As a site's store does, this outlives the readers. */
  private static final Map<String, Map<String, Listed>> LISTED = new ConcurrentHashMap<>();

  private final Database db;
  private final LogReaders readers;

  LoggedDatabases(Database db, Path scratch) {
    this.db = db;
    this.readers = new LogReaders(this, scratch, any -> true);
  }

  @Override
  public byte[] secret() {
    return new byte[32];
  }

  @Override
  public Database named(String name) {
    return db;
  }

  @Override
  public LogReaders logReaders() {
    return readers;
  }

  @Override
  public List<Listed> tables(Address database) {
    return List.copyOf(of(database).values());
  }

  @Override
  public void put(Address database, Listed table) {
    of(database).put(table.quoted(), table);
  }

  @Override
  public void remove(Address database, Listed table) {
    of(database).remove(table.quoted());
  }

  private static Map<String, Listed> of(Address database) {
    return LISTED.computeIfAbsent(database.toString(), any -> new ConcurrentHashMap<>());
  }
}
