package rds.manage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.Address;
import rds.journal.FolderArchive;
import rds.journal.Journal;
import rds.site.Site;
import rds.site.cluster.Cluster;
import rds.site.cluster.ClusterMembership;
import rds.site.databases.DatabasePolicy;
import rds.site.databases.SiteDatabases;
import rds.site.journal.StoreArchive;
import rds.site.store.FileLocks;
import rds.site.store.Home;
import rds.site.store.Locks;
import rds.site.store.PostgresStore;
import rds.site.store.Secrets;
import rds.site.store.SqliteStore;
import rds.site.store.Store;

/** Makes a site the first node of a cluster, lets others join, and copies a cluster's site out. */
public final class ClusterSetup {
  private static final int BATCH = 1000;

  private ClusterSetup() {}

  /**
   * Moves the store and the journal to PostgreSQL. Until the last step, the site is as it was.
   *
   * @return the folder that now holds the old ones
   */
  @SuppressWarnings("try") // The lock is only held.
  public static Path create(Home home, Address address) throws IOException, SQLException {
    if (home.isNode()) {
      throw Failure.wrong("The site in " + home.folder() + " is already a cluster's node.");
    }
    try (Store to = PostgresStore.connect(address, 1, 0)) {
      try (Site site = Site.open(home, Site.Use.COMMAND)) {
        checkDatabases(site, new DatabasePolicy.Nodes(address));
      }
      try (Locks locks = new FileLocks(home.locks());
          Locks.Held opening = locks.await(Locks.OPENING, () -> {})) {
        try (Store from = SqliteStore.open(home.store())) {
          requireIdle(from);
          requireEmpty(to, address);
          PostgresStore.migrate(address);
          Secrets secrets = new Secrets(home.key());
          ClusterMembership.write(home, secrets, address);
          to.atomically(
              () -> {
                requireEmpty(to, address);
                copyToPostgres(from, to);
                Journal.copy(new FolderArchive(home.journal()), new StoreArchive(to));
                String id = secrets.seal(UUID.randomUUID().toString());
                to.update("INSERT INTO cluster VALUES (?, ?)", Store.VERSION, id);
              });
        }
        Path old = Files.createTempDirectory(home.folder(), "before-cluster-");
        for (Path part : List.of(home.store(), home.journal())) {
          Files.move(part, old.resolve(part.getFileName()));
        }
        return old;
      }
    }
  }

  /** Makes a new home a node, or gives a node a new address for its store. */
  public static void join(Home home, Address address, byte @Nullable [] key) throws IOException {
    if (Files.exists(home.store())) {
      throw Failure.wrong(
          "There is already a site in " + home.folder() + ". Join from a new folder with --home.");
    } else if (key == null && !Files.exists(home.key())) {
      throw Failure.wrong(
          "Copy secret.key from the home of another node, and name it with --key-file.");
    }
    home.create();
    Path given = Files.createTempFile(home.scratch(), "key", null);
    try (Store store = PostgresStore.connect(address, 1, 60)) {
      Files.write(given, key == null ? Files.readAllBytes(home.key()) : key);
      Cluster.identify(
          store, address, new Secrets(given), key == null ? home.key().toString() : "That");
      home.replace(home.key(), Files.readAllBytes(given));
    } finally {
      Files.delete(given);
    }
    ClusterMembership.write(home, new Secrets(home.key()), address);
  }

  /** Writes a cluster's store and journal, as they are at one moment, into an empty home. */
  static void copyOut(Store from, Home home) throws IOException, SQLException {
    home.create();
    try (Store to = SqliteStore.open(home.store())) {
      from.snapshot(
          () -> {
            to.atomically(() -> copyToSqlite(from, to));
            Journal.copy(new StoreArchive(from), new FolderArchive(home.journal()));
          });
    }
  }

  private static void copyToSqlite(Store from, Store to) {
    copyTables(tables(to), from, to);
    // The journal may outlast the history, so no run's number may come again.
    to.update("DELETE FROM sqlite_sequence WHERE name = 'runs'");
    long last = from.number("SELECT last_value FROM runs_id_seq");
    to.update("INSERT INTO sqlite_sequence VALUES ('runs', ?)", last);
  }

  private static void checkDatabases(Site site, DatabasePolicy policy) {
    List<SiteDatabases.Entry> databases = site.databases().list();
    databases.stream()
        .filter(SiteDatabases.Entry::stored)
        .forEach(each -> policy.check(each.address()));
    List<Dependents.Dependent> tasks =
        databases.get(0).stored()
            ? List.of()
            : new Dependents(site).ofDatabase(SiteDatabases.DEFAULT);
    if (!tasks.isEmpty()) {
      throw Failure.wrong(
          "The task \"%s\" uses the built-in database. %s"
              .formatted(tasks.get(0).name(), SiteDatabases.noDefault().getMessage()));
    }
  }

  /** SQLite gives up its write-ahead log only when nobody else has the file open. */
  private static void requireIdle(Store store) {
    store.number("PRAGMA busy_timeout = 1000");
    try {
      store.number("PRAGMA journal_mode = DELETE");
    } catch (Failure e) {
      throw Failure.failed("The site is in use. Stop its server and commands, and try again.", e);
    }
  }

  private static void requireEmpty(Store store, Address address) {
    if (Cluster.sealedId(store).isPresent()) {
      throw Failure.wrong(
          "There is already a site in %s, in the schema %s. Name another database, or add a node to that site with: rds cluster join"
              .formatted(address, PostgresStore.SCHEMA));
    } else if (store.number("SELECT (current_setting('server_encoding') = 'UTF8')::int") == 0) {
      throw Failure.wrong(
          address + " cannot hold all text. Create a database with ENCODING 'UTF8'.");
    }
  }

  private static void copyToPostgres(Store from, Store to) {
    copyTables(tables(from), from, to);
    String setval = "SELECT setval(pg_get_serial_sequence(?, 'id'), ?)";
    from.scan(
        "SELECT name, seq FROM sqlite_sequence WHERE seq > 0",
        row -> to.number(setval, row.getString(1), row.getLong(2)));
  }

  /** In the order of their creation, so each comes after those that it refers to. */
  private static List<String> tables(Store sqlite) {
    return sqlite.texts(
        "SELECT name FROM sqlite_master WHERE type = 'table'"
            + " AND name NOT LIKE 'sqlite%' AND name NOT LIKE 'flyway%' ORDER BY rowid");
  }

  private static void copyTables(List<String> tables, Store from, Store to) {
    for (String table : tables) {
      to.update("DELETE FROM " + table);
      List<@Nullable Object[]> rows = new ArrayList<>();
      from.scan(
          "SELECT * FROM " + table,
          row -> {
            rows.add(values(row));
            if (rows.size() == BATCH) {
              insert(rows, table, to);
            }
          });
      insert(rows, table, to);
    }
  }

  private static @Nullable Object[] values(ResultSet row) throws SQLException {
    ResultSetMetaData columns = row.getMetaData();
    @Nullable Object[] values = new Object[columns.getColumnCount()];
    for (int i = 1; i <= values.length; i++) {
      // SQLite gives a boolean as a number.
      values[i - 1] =
          columns.getColumnTypeName(i).equals("BOOLEAN") ? row.getBoolean(i) : row.getObject(i);
    }
    return values;
  }

  private static void insert(List<@Nullable Object[]> rows, String table, Store to) {
    if (!rows.isEmpty()) {
      String marks = String.join(", ", Collections.nCopies(rows.get(0).length, "?"));
      to.batch("INSERT INTO %s VALUES (%s)".formatted(table, marks), rows);
      rows.clear();
    }
  }
}
