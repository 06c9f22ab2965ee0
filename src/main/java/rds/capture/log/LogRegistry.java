package rds.capture.log;

import java.util.List;
import rds.database.Address;

/** Remembers which tables are tracked by log, since nothing in their databases says so. */
public interface LogRegistry {
  /**
   * A tracked table.
   *
   * @param quoted the table, as it stands in a statement
   */
  record Listed(String table, String quoted, List<String> key) {}

  /** A database is the same whatever its login. */
  List<Listed> tables(Address database);

  void put(Address database, Listed table);

  void remove(Address database, Listed table);
}
