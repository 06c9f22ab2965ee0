package rds.site;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.datasource.init.ScriptUtils;
import rds.Failure;
import rds.journal.FolderArchive;
import rds.respond.Responder;
import rds.shared.SharedSchemas;
import rds.site.access.Accounts;
import rds.site.access.Grants;
import rds.site.access.Invitations;
import rds.site.cluster.Cluster;
import rds.site.databases.Connections;
import rds.site.databases.DatabasePolicy;
import rds.site.databases.SiteDatabases;
import rds.site.databases.SiteRemotes;
import rds.site.history.RunHistory;
import rds.site.journal.DatabaseOrigins;
import rds.site.journal.SiteJournal;
import rds.site.journal.StoreArchive;
import rds.site.runs.Recovery;
import rds.site.runs.RunLog;
import rds.site.runs.Runner;
import rds.site.store.FailureText;
import rds.site.store.FileLocks;
import rds.site.store.Home;
import rds.site.store.Locks;
import rds.site.store.Secrets;
import rds.site.store.Settings;
import rds.site.store.SqliteStore;
import rds.site.store.Store;
import rds.site.tasks.Documents;
import rds.site.tasks.SqlObjects;
import rds.site.tasks.StoredBatches;
import rds.site.tasks.Timetable;

/** An open site. Nothing is cached that another process could change. */
public final class Site implements AutoCloseable {
  public static final String OPENING = "opening";

  private final Home home;
  private final FileLocks homeLocks;
  private final @Nullable Cluster cluster;
  private final Locks locks;
  private final Store store;
  private final Timetable timetable;
  private final Documents documents;
  private final Accounts accounts;
  private final Secrets secrets;
  private final Connections connections;
  private final SiteDatabases databases;
  private final SharedSchemas shared;
  private final DatabaseOrigins origins;

  private final RunHistory runs;
  private final Runner runner;

  /**
   * How a process uses a site.
   *
   * @param serving whether it lives long enough to pool connections
   * @param database a JDBC URL for this process alone: a server's {@code default}, or whichever
   *     database a command's task names
   */
  public record Use(boolean serving, @Nullable String database) {
    public static final Use COMMAND = new Use(false, null);

    public Use {
      database = database == null ? null : SiteDatabases.checked(database);
    }
  }

  @SuppressWarnings("try") // The lock is only held.
  private Site(Home home, Use use, FileLocks homeLocks) throws IOException, SQLException {
    this.home = home;
    this.homeLocks = homeLocks;
    secrets = new Secrets(home.key());
    try (Locks.Held opening = homeLocks.await(OPENING, () -> {})) {
      if (home.isNode()) {
        if (use.serving() && use.database() != null) {
          throw Failure.wrong(
              "All nodes of a cluster use the same databases. In place of --db, run: rds database add default JDBC_URL");
        }
        cluster = new Cluster(home, secrets);
        store = cluster.store;
        locks = cluster.leases;
      } else {
        cluster = null;
        createDefaultDatabase();
        store = SqliteStore.open(home.store());
        locks = homeLocks;
      }
    }
    timetable = new Timetable(store);
    documents = new Documents(store, timetable);
    accounts = new Accounts(store);
    DatabasePolicy locality = cluster == null ? new DatabasePolicy.Machine(home) : cluster.locality;
    connections = new Connections(home, use.serving(), settings(), locality);
    shared =
        new SharedSchemas(
            home.shared(),
            home.scratch(),
            new SharedSchemas.Vault(
                text -> store.transaction(() -> secrets.seal(text)), secrets::open));
    databases = new SiteDatabases(store, secrets, connections, shared, use);
    origins = new DatabaseOrigins(databases, connections, store, secrets, use);
    runs = new RunHistory(store);
    RunLog runLog =
        new RunLog(store, locks, timetable, () -> cluster().map(Cluster::name).orElse(null));
    runner = new Runner(this, runLog, locks);
  }

  /** Opens the site in this folder, or makes a new one. */
  public static Site open(Home home, Use use) {
    try {
      home.create();
      Site site = new Site(home, use, new FileLocks(home.locks()));
      site.runner.catchUp();
      return site;
    } catch (IOException | SQLException | DataAccessException e) {
      Failure why = FailureText.explain(e);
      throw new Failure(
          why.kind(), "Cannot open the site in " + home.folder() + ". " + why.getMessage(), e);
    }
  }

  private void createDefaultDatabase() throws IOException, SQLException {
    if (Files.size(Home.privateFile(home.defaultDatabase())) == 0) {
      try (Connection connection = SqliteStore.source(home.defaultDatabase()).getConnection()) {
        ScriptUtils.executeSqlScript(
            connection, new ClassPathResource("default-database.sql", Site.class));
      }
    }
  }

  public Home home() {
    return home;
  }

  /** Empty for a site of one machine. */
  public Optional<Cluster> cluster() {
    return Optional.ofNullable(cluster);
  }

  /** Does a chore, unless another of the site's processes is at it. */
  public void alone(String chore, Runnable work) {
    locks
        .attempt("chore " + chore)
        .ifPresent(
            held -> {
              try (held) {
                work.run();
              }
            });
  }

  public Store store() {
    return store;
  }

  public DatabaseOrigins origins() {
    return origins;
  }

  public Documents documents() {
    return documents;
  }

  public Timetable timetable() {
    return timetable;
  }

  public Accounts accounts() {
    return accounts;
  }

  public Invitations invitations() {
    return new Invitations(store, accounts);
  }

  public Grants grants() {
    return new Grants(store, accounts);
  }

  public SiteRemotes remotes() {
    return new SiteRemotes(store, secrets);
  }

  public SiteDatabases databases() {
    return databases;
  }

  public SharedSchemas shared() {
    return shared;
  }

  public Settings settings() {
    return new Settings(store, secrets);
  }

  public RunHistory runs() {
    return runs;
  }

  public SiteJournal journal() {
    return new SiteJournal(
        this, locks, cluster == null ? new FolderArchive(home.journal()) : new StoreArchive(store));
  }

  /** A new responder, which keeps queues' unacknowledged rows in the store. */
  public Responder responder() {
    return new Responder(databases, documents, home.scratch(), new StoredBatches(store));
  }

  public SqlObjects sqlObjects() {
    return new SqlObjects(store, documents, locks);
  }

  public Recovery recovery() {
    return new Recovery(this, locks);
  }

  public Runner runner() {
    return runner;
  }

  /** Rolls back the runs that are still under way. */
  @Override
  public void close() {
    runner.stop(Duration.ZERO);
    runner.close();
    connections.close();
    shared.close();
    locks.close();
    store.close();
    homeLocks.close();
  }
}
