package rds.site.databases;

import java.util.List;
import rds.capture.TrackedTable;
import rds.capture.log.LogRegistry;
import rds.database.Address;
import rds.site.store.Store;

/** Lists the tables that are tracked by log in the site's store. */
record StoredLogRegistry(Store store) implements LogRegistry {
  @Override
  public List<Listed> tables(Address database) {
    return store.list(
        "SELECT name, quoted, key_columns FROM logged_tables WHERE address = ? ORDER BY name",
        (row, n) ->
            new Listed(row.getString(1), row.getString(2), TrackedTable.keyOf(row.getString(3))),
        database.toString());
  }

  @Override
  public void put(Address database, Listed table) {
    store.update(
        "INSERT INTO logged_tables VALUES (?, ?, ?, ?) ON CONFLICT (address, quoted)"
            + " DO UPDATE SET name = excluded.name, key_columns = excluded.key_columns",
        database.toString(),
        table.quoted(),
        table.table(),
        TrackedTable.stored(table.key()));
  }

  @Override
  public void remove(Address database, Listed table) {
    store.update(
        "DELETE FROM logged_tables WHERE address = ? AND quoted = ?",
        database.toString(),
        table.quoted());
  }
}
