package rds.site.cluster;

import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.Address;
import rds.site.databases.DatabasePolicy;
import rds.site.store.Home;
import rds.site.store.LeaseLocks;
import rds.site.store.PostgresStore;
import rds.site.store.Secrets;
import rds.site.store.Settings;
import rds.site.store.Store;

/** This process's place in a site of several nodes, whose store is in PostgreSQL. */
public final class Cluster {
  private static final int CONNECTIONS = 8;

  public final Store store;
  public final LeaseLocks leases;
  public final DatabasePolicy policy;
  private final Secrets secrets;
  private final String id;
  private volatile String name = host();

  /**
   * A process that serves, or did until it died.
   *
   * @param url where the other nodes reach it, if it has said
   * @param running how many runs it has under way
   */
  public record Node(
      String id, String name, @Nullable String url, Instant started, boolean up, long running) {}

  public Cluster(Home home, Secrets secrets) throws IOException {
    this.secrets = secrets;
    Address address = ClusterMembership.read(home, secrets);
    policy = new DatabasePolicy.Nodes(address);
    store = PostgresStore.connect(address, CONNECTIONS, 60);
    try {
      id = identify(store, address, secrets, home.key().toString());
      if (Store.isOld(store.number("SELECT version FROM cluster"), address)) {
        PostgresStore.migrate(address);
        store.update("UPDATE cluster SET version = ?", Store.VERSION);
      }
      leases = new LeaseLocks(PostgresStore.connect(address, 1, 5));
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  /** The cluster's id, which only its own key can read. */
  public static String identify(Store store, Address address, Secrets secrets, String keyFile) {
    Optional<String> sealed = sealedId(store);
    if (sealed.isEmpty()) {
      throw Failure.wrong(
          "There is no site in %s. To move one there: rds cluster create".formatted(address));
    }
    try {
      return secrets.open(sealed.get());
    } catch (Failure e) {
      throw ClusterMembership.wrongKey(keyFile);
    }
  }

  /** Empty if the database holds no site. */
  public static Optional<String> sealedId(Store store) {
    return store.number("SELECT count(to_regclass('cluster'))") == 0
        ? Optional.empty()
        : store.first("SELECT sealed_id FROM cluster", (row, n) -> row.getString(1));
  }

  /** The same on every node, and on no other site. */
  public String id() {
    return id;
  }

  /** The id that this process has, or would have, as a node. */
  public String self() {
    return leases.process();
  }

  /** What the history calls this process. */
  public String name() {
    return name;
  }

  /** For the libraries that keep tables of their own in the store. */
  public DataSource source() {
    return store.source();
  }

  /** Encrypts what those libraries store. */
  public Secrets secrets() {
    return secrets;
  }

  /**
   * Lists this process as a node, in place of any that died at its address. It takes its share of
   * the work from now on.
   */
  public void register(@Nullable String typed) {
    String url = typed == null ? null : Settings.siteUrl(typed);
    name = url == null ? host() : host() + ":" + port(URI.create(url));
    store.atomically(
        () -> {
          store.update(
              "DELETE FROM nodes WHERE name = ? AND (url = ? OR process NOT IN (SELECT process FROM leases))",
              name,
              url);
          store.update("INSERT INTO nodes VALUES (?, ?, ?, millis(), millis())", self(), name, url);
        });
  }

  /** Hands this node's share to the others. */
  public void leave() {
    try {
      store.update("DELETE FROM nodes WHERE process = ?", self());
    } catch (Failure e) {
      // Its lease ends soon, and it is then listed as down.
    }
  }

  /** Forgets expired sessions, and nodes that have been down for a day. Call it every hour. */
  public void tidy() {
    store.update("DELETE FROM spring_session WHERE expiry_time < millis()");
    store.update("UPDATE nodes SET seen = millis() WHERE process IN (SELECT process FROM leases)");
    store.update("DELETE FROM nodes WHERE seen < millis() - ?", Duration.ofDays(1).toMillis());
  }

  public List<Node> nodes() {
    return store.list(
        """
        SELECT process, name, url, started, coalesce(ends >= millis(), FALSE) AS up,
          (SELECT count(*) FROM runs WHERE status = 'RUNNING' AND node = nodes.name) AS running
        FROM nodes LEFT JOIN leases USING (process) ORDER BY name, started
        """,
        (row, n) ->
            new Node(
                row.getString("process"),
                row.getString("name"),
                row.getString("url"),
                Store.instant(row, "started"),
                row.getBoolean("up"),
                row.getLong("running")));
  }

  /**
   * The one of these nodes that a piece of work falls to. All who know the same nodes agree, and
   * when one comes or goes only its own share moves.
   */
  public static Optional<Node> choose(List<Node> nodes, String work) {
    return nodes.stream()
        .filter(Node::up)
        .max(Comparator.comparingLong(node -> Hashing.xxh3_64().hashCharsToLong(node.id() + work)));
  }

  /** Whether this piece of work is for this node, among all that are up. */
  public boolean fallsHere(String work) {
    return choose(nodes(), work).filter(node -> node.id().equals(self())).isPresent();
  }

  /** This machine's name. */
  public static String host() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      // Its message starts with the name that could not be looked up.
      return String.valueOf(e.getMessage()).replaceFirst(":.*", "");
    }
  }

  private static int port(URI url) {
    return url.getPort() >= 0
        ? url.getPort()
        : url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
  }
}
