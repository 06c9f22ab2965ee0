package rds.site.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static rds.testing.TestSite.members;
import static rds.testing.TestSite.stream;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.Failure;
import rds.Limit;
import rds.Progress;
import rds.Threads;
import rds.request.Report;
import rds.request.RunOptions;
import rds.site.access.Invitations;
import rds.site.runs.PendingRun;
import rds.site.runs.RunRequest;
import rds.site.tasks.Document;
import rds.testing.Cable;
import rds.testing.Engine;
import rds.testing.Servers;
import rds.testing.StoreKind;
import rds.testing.SystemProperty;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.Web;

/** Making a cluster, what it refuses, and how its nodes keep out of each other's way. */
class ClusterTest {
  @TempDir Path folder;
  private final TestDb database = Engine.POSTGRES.fresh();
  private final Web web = new Web();
  private TestSite site;

  @BeforeEach
  void open() {
    site = StoreKind.onPostgres(folder.resolve("one"), database);
    site.request("Members", members(web.url("/m"), ""), "--cron", "0 6 1 1 *");
  }

  @AfterEach
  void close() {
    site.close();
    web.close();
  }

  private void sync(TestSite node, String row) {
    web.on("/m", stream(row));
    node.ok("run", "Members");
  }

  private static List<String> lists(TestSite node) {
    return Stream.of(
            "task list",
            "content list",
            "account list",
            "remote list",
            "database list",
            "setting list",
            "runs",
            "runs 2",
            "status --json")
        .map(command -> node.ok(command.split(" ")))
        .toList();
  }

  @Test
  void aSiteMovesToPostgresAndComesBackFromABackupWithNothingLost() throws IOException {
    String token = site.ok("account", "add", "branch");
    site.response("All", "<Task><SyncTable><Name>ccMembers</Name></SyncTable></Task>", "branch");
    site.okPiped("SECRET", "remote", "add", web.url("/"), "--token-file", "-");
    site.ok("setting", "set", "webhook", web.url("/SECRET"));
    site.ok("content", "disable", "People");
    sync(site, "a=one");
    sync(site, "a=two");
    List<String> before = lists(site);

    site.okPiped("SECRET", "cluster", "create", database.url(), "--password-file", "-");
    TestSite other = site.joinedBy(folder.resolve("two"));
    assertThat(lists(other)).isEqualTo(before);
    assertThat(site.home.store()).doesNotExist();
    assertThat(site.home.membership()).content().doesNotContain("SECRET");
    String key = HexFormat.of().formatHex(Files.readAllBytes(site.home.key()));
    assertThat(database.rows("SELECT schema_to_xml('rds_store', true, false, '')::text").get(0))
        .contains("Members")
        .doesNotContain("SECRET", token, key);

    assertThat(other.ok("undo", "2")).contains("Run 3");
    assertThat(site.column("SELECT Name FROM ccMembers")).containsExactly("one");
    sync(other, "a=three");
    assertThat(web.last().headers().getFirst("Authorization")).isEqualTo("Bearer SECRET");

    String zip = folder.resolve("site.zip").toString();
    other.ok("backup", zip);
    TestSite restored = new TestSite(folder.resolve("restored"));
    restored.ok("restore", zip);
    assertThat(lists(restored)).isEqualTo(lists(site));
    assertThat(restored.ok("undo", "4")).contains("Run 5");
    assertThat(site.column("SELECT Name FROM ccMembers")).containsExactly("one");
    assertThat(site.rds("restore", zip).err()).contains("already a site");
  }

  @Test
  void aMoveThatIsRefusedLeavesTheSiteAsItWas() {
    String url = database.url();
    assertThat(site.rds("cluster", "create", "jdbc:sqlite:x.db").err()).contains("in PostgreSQL");
    assertThat(site.rds("cluster", "create", Servers.postgres().url("absent")).err())
        .contains("Cannot reach the store", "absent");
    site.ok("database", "add", "file", "jdbc:sqlite:" + folder.resolve("x.db"));
    assertThat(site.rds("cluster", "create", url).err()).contains("x.db", "a file of its own");
    site.ok("database", "remove", "file");
    site.ok("database", "remove", "default");
    assertThat(site.rds("cluster", "create", url).err()).contains("\"Members\" uses the built-in");
    site.ok("database", "add", "default", url);
    site.site();
    assertThat(site.rds("cluster", "create", url).err()).contains("in use");
    site.close();
    assertThat(site.rds("cluster", "join", url).err()).contains("already a site");
    assertThat(site.rds("cluster", "nodes").err()).contains("no cluster");

    site.ok("cluster", "create", url);
    assertThat(site.ok("task", "list")).contains("Members");
    assertThat(site.rds("cluster", "create", url).err()).contains("already a cluster's node");
    assertThat(new TestSite(folder.resolve("rival")).rds("cluster", "create", url).err())
        .contains("already a site in jdbc:", "rds cluster join");
  }

  @Test
  void aNodeNeedsTheClustersKeyAndHasNoDatabaseOfItsOwn() throws IOException {
    String url = database.url();
    TestSite other = new TestSite(folder.resolve("two"));
    String key = site.home.key().toString();
    assertThat(other.rds("cluster", "join", url, "--key-file", key).err()).contains("no site in");
    site.ok("cluster", "create", url);
    assertThat(other.rds("cluster", "join", url).err()).contains("--key-file");
    for (String wrong : List.of("", "short", "x".repeat(32))) {
      assertThat(other.piped(wrong, "cluster", "join", url, "--key-file", "-").err())
          .contains("not this cluster's key");
    }
    other.ok("cluster", "join", url, "--key-file", key);
    other.ok("cluster", "join", url + "&loginTimeout=60");
    Files.write(other.home.key(), new byte[32]);
    assertThat(other.rds("status").err()).contains("secret.key is not this cluster's key");

    String file = "jdbc:sqlite:" + folder.resolve("x.db");
    assertThat(site.rds("database", "add", "file", file).err()).contains("a file of its own");
    assertThat(site.rds("run", "Members", "--db", file).err()).contains("a file of its own");
    assertThat(site.rds("serve", "--db", url).err()).contains("rds database add default");
    site.ok("database", "remove", "default");
    assertThat(site.rds("run", "Members").err()).contains("no built-in database");
    database.sql("UPDATE rds_store.cluster SET version = 999");
    assertThat(site.rds("status").err()).contains("newer RDS");
  }

  @Test
  void theManualsCommandsMakeTwoNodes() throws IOException {
    for (String file : List.of("shop.password", "store.password")) {
      Files.writeString(folder.resolve(file), "secret\n");
    }
    List<String> commands =
        Files.readAllLines(Path.of("docs/cluster.md")).stream()
            .filter(line -> line.startsWith("rds "))
            .toList();
    assertThat(commands).hasSize(4);
    for (String command : commands) {
      String[] parts =
          command
              .substring("rds ".length())
              .replaceFirst("jdbc:\\S+", database.url())
              .replaceAll("-file ", "$0" + folder + "/")
              .split(" --home ", 2);
      new TestSite(folder.resolve(parts[1])).ok(parts[0].split(" "));
    }
    assertThat(new TestSite(folder.resolve("two")).ok("task", "list")).contains("Members");
    // Each node prints such a link as it starts.
    Invitations invitations = site.site().invitations();
    assertThat(Stream.generate(invitations::first).limit(2).toList())
        .allMatch(link -> invitations.find(link.orElseThrow().replaceFirst(".*=", "")).isPresent());
  }

  @Test
  void aLaterPushEndsTheEarlierOneOnAnotherNode() {
    site.ok("cluster", "create", database.url());
    try (TestSite other = site.joinedBy(folder.resolve("two"))) {
      other.site().cluster().orElseThrow().register("http://127.0.0.1:2");
      CompletableFuture<Report> stopped = new CompletableFuture<>();
      RunRequest push = new RunRequest(null, "Takings from north", "", RunOptions.APPLY, "north");
      long run =
          site.site()
              .runner()
              .start(
                  new PendingRun(
                      push,
                      (id, progress) -> {
                        progress.onStop(
                            () -> stopped.completeExceptionally(Failure.failed("stopped")));
                        return Threads.join(stopped);
                      }));
      other.site().runner().supersede(push.name());
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> other.rds("runs", "" + run).err().contains("Cancelled by a later push"));
    }
  }

  @Test
  void aNodeThatIsCutOffStopsItsRunBeforeAnotherTakesOver() throws Exception {
    CountDownLatch rest = new CountDownLatch(1);
    web.on("/m", Web.pausing(TestSite.streamStart("a=Ada"), rest, TestSite.streamEnd(1)));
    site.ok("cluster", "create", database.url());
    TestSite far = new TestSite(folder.resolve("far"), database);
    try (Cable cable = new Cable(Servers.postgres().port())) {
      String url = database.url().replace(":" + Servers.postgres().port(), ":" + cable.port());
      far.ok("cluster", "join", url, "--key-file", site.home.key().toString());
      try (var brief = SystemProperty.of(Limit.LEASE_SECONDS, 6)) {
        far.site();
      }
      RunRequest order =
          RunRequest.of(
              far.site().documents().named(Document.Kind.REQUEST, "Members"),
              RunOptions.APPLY,
              "test");
      var cutOff = Threads.start("far", () -> far.site().runner().run(order, new Progress()));
      await().atMost(Duration.ofMinutes(1)).until(() -> web.seen.size() == 1);
      cable.close();
      web.on("/m", stream("b=Bo"));

      site.ok("run", "Members");
      assertThat(cutOff.join().run().error()).contains("lost touch with the site's store");
      assertThat(site.column("SELECT Name FROM ccMembers")).containsExactly("Bo");
      assertThat(site.ok("runs")).containsPattern("(?m)^1 .*interrupted");
    } finally {
      far.close();
    }
  }
}
