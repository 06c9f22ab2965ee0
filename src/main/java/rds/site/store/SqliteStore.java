package rds.site.store;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.flywaydb.core.Flyway;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** A store in a file of the home. One connection serves all threads in turn. */
public final class SqliteStore {
  // A write of no rows takes the lock. In its IMMEDIATE mode, the driver would take the lock again
  // after each commit, and could fail when the work is already done.
  private static final Store.Engine ENGINE =
      new Store.Engine(
          false,
          "DELETE FROM settings WHERE FALSE",
          "PRAGMA synchronous = NORMAL",
          "PRAGMA synchronous = FULL");

  private SqliteStore() {}

  /** The caller keeps other processes from opening the store at the same time. */
  public static Store open(Path file) throws IOException, SQLException {
    SQLiteDataSource source = source(Home.privateFile(file));
    source.setEnforceForeignKeys(true);
    source.setJournalMode("WAL");
    SingleConnectionDataSource connection =
        new SingleConnectionDataSource(source.getConnection(), true);
    Store store = new Store(connection, ENGINE, connection::destroy);
    try {
      if (Store.isOld(store.number("PRAGMA user_version"), file)) {
        Flyway.configure()
            .dataSource(source)
            .locations(Store.MIGRATIONS)
            .placeholders(Map.of("serial", "INTEGER PRIMARY KEY AUTOINCREMENT"))
            .load()
            .migrate();
        store.update("PRAGMA user_version = " + Store.VERSION);
      }
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  public static SQLiteDataSource source(Path file) {
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout(30_000);
    SQLiteDataSource source = new SQLiteDataSource(config);
    source.setUrl(url(file));
    return source;
  }

  /** As a URI, so that a {@code ?} in a folder's name does not start the settings. */
  public static String url(Path file) {
    return "jdbc:sqlite:file:" + file.toUri().getRawPath();
  }
}
