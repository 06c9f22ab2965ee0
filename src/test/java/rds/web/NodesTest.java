package rds.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static rds.testing.TestSite.bearer;

import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.Progress;
import rds.Threads;
import rds.report.Health;
import rds.request.RunOptions;
import rds.site.runs.RunRequest;
import rds.site.tasks.Document;
import rds.testing.Engine;
import rds.testing.LoggingServers;
import rds.testing.RoundRobin;
import rds.testing.StoreKind;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.Visitor;
import rds.testing.Web;

/** Two nodes behind a proxy that gives each request to the other. */
class NodesTest {
  private static final Duration LONG = Duration.ofMinutes(1);

  private static TestSite one;
  private static TestSite two;
  private static TestSite branch;
  private static RoundRobin proxy;
  private static Visitor admin;
  private static String token;

  @BeforeAll
  static void serve(@TempDir Path folder) throws Exception {
    one = StoreKind.POSTGRES.site(folder.resolve("one"));
    two = one.joinedBy(folder.resolve("two"));
    proxy = new RoundRobin(one.serve().url(""), two.serve().url(""));
    token = one.ok("account", "add", "branch");
    one.ok("account", "add", "ada", "--admin");
    admin = new Visitor(proxy.url(""));
    admin.accept(two.ok("account", "invite", "ada"), "ada");
    branch = new TestSite(folder.resolve("branch"));
    branch.okPiped(
        token, "remote", "add", proxy.url("/RDSResponder"), "--name", "hq", "--token-file", "-");
    await()
        .atMost(LONG)
        .until(
            () ->
                Stream.of(1, 2)
                    .map(any -> admin.page("nodes"))
                    .allMatch(
                        page ->
                            page.split(">up<", -1).length == 3 && !page.contains("cannot reach")));
  }

  @AfterAll
  static void stop() {
    Stream.of(branch, one, two).filter(Objects::nonNull).forEach(TestSite::close);
    Optional.ofNullable(proxy).ifPresent(RoundRobin::close);
  }

  private static void table(String name) {
    one.database()
        .sql(
            "CREATE TABLE %s (id serial PRIMARY KEY, n int)".formatted(name),
            "INSERT INTO %s (n) SELECT generate_series(1, 1000)".formatted(name));
  }

  private static String pull(String name) {
    return "<Task><SyncTable><URL>hq:?task=%s</URL><Name>%1$s</Name><Key>id</Key><CreateTable>true</CreateTable><DeleteMissing>true</DeleteMissing></SyncTable></Task>"
        .formatted(name);
  }

  private static int received(String task) {
    TestSite.Result run = branch.rds("run", task, "--json");
    assertThat(run.status()).as(run.err()).isZero();
    return run.json().at("/steps/0/received").asInt();
  }

  private static void assertEqual(String table, String where) {
    String rows = "SELECT id || '=' || n FROM %s WHERE %s ORDER BY id".formatted(table, where);
    assertThat(branch.column(rows)).isNotEmpty().isEqualTo(one.column(rows));
  }

  @Test
  void aComparisonSendsOnlyWhatDiffers() {
    table("compared");
    one.response("compared", "<Task><SyncTable><Name>compared</Name></SyncTable></Task>", "branch");
    branch.request("compared", pull("compared"));
    assertThat(received("compared")).isEqualTo(1000);
    one.database()
        .sql("UPDATE compared SET n = 0 WHERE id <= 3", "DELETE FROM compared WHERE id = 9");
    assertThat(received("compared")).isEqualTo(3);
    assertEqual("compared", "TRUE");
  }

  @Test
  void aFilteredLogIsFollowedAndWaitedOn() {
    table("tracked");
    two.ok("track", "tracked");
    one.response(
        "tracked",
        "<Task><SyncTable><SQL>SELECT * FROM tracked WHERE n > 0</SQL><Key>id</Key><Track>tracked</Track></SyncTable></Task>",
        "branch");
    branch.request("tracked", pull("tracked"));
    assertThat(received("tracked")).isEqualTo(1000);
    for (int i = 1; i <= 3; i++) {
      // Only a comparison would mend this.
      branch.db().update("UPDATE tracked SET n = 7 WHERE id = 500");
      one.database()
          .sql(
              "UPDATE tracked SET n = -1 WHERE id = " + i,
              "UPDATE tracked SET n = n + 1 WHERE id = 99");
      assertThat(received("tracked")).isEqualTo(1);
      assertEqual("tracked", "n > 0 AND id <> 500");
      assertThat(branch.column("SELECT n FROM tracked WHERE id = 500")).containsExactly("7");
    }

    Document task = branch.site().documents().named(Document.Kind.REQUEST, "tracked");
    for (int i = 0; i < 2; i++) {
      branch.site().runner().run(RunRequest.of(task, RunOptions.APPLY, "test"), new Progress());
      var wait =
          Threads.start("wait", () -> branch.site().runner().awaitChange(task, new Progress()));
      one.database().sql("UPDATE tracked SET n = n + 1 WHERE id = 99");
      assertThat(wait.join()).contains(true);
      // The next wait goes to the other node.
      TestSite.send("GET", proxy.url("/health"));
    }
  }

  @Test
  void oneNodeReadsADatabasesLogForAllTablesAndCallers() {
    TestDb shop = LoggingServers.fresh(Engine.POSTGRES);
    one.ok("database", "add", "logged", shop.url());
    List<String> tables = List.of("bolts", "nuts", "nails", "screws");
    for (String table : tables) {
      shop.sql("CREATE TABLE %s AS SELECT generate_series(1, 9) id, 0 n".formatted(table));
      shop.sql("ALTER TABLE %s ADD PRIMARY KEY (id)".formatted(table));
      assertThat(admin.submit("databases/track?by=log", "database", "logged", "table", table))
          .contains("Tracking " + table, "By log");
      one.response(
          table,
          "<Task><Database>logged</Database><SyncTable><Name>%s</Name><Key>id</Key><Track>%1$s</Track></SyncTable></Task>"
              .formatted(table),
          "branch",
          "anonymous");
      branch.request(table, pull(table));
      assertThat(received(table)).isEqualTo(9);
    }
    for (String table : tables) {
      // A comparison would fetch this row too.
      branch.db().update("UPDATE %s SET n = 7 WHERE id = 5".formatted(table));
      shop.sql("UPDATE %s SET n = 1 WHERE id = 1".formatted(table));
      assertThat(received(table)).isEqualTo(1);
      for (TestSite node : List.of(one, two)) {
        assertThat(node.get("/RDSResponder?task=" + table).body()).contains("position=");
      }
    }
    String slots = "SELECT 1 FROM pg_replication_slots WHERE database = current_database()";
    assertThat(shop.rows(slots)).hasSize(1);
    two.ok("untrack", "--all", "--db", "logged");
    await().until(() -> shop.rows(slots).isEmpty());
  }

  @Test
  void rowsAreWrittenBackOnceAndPushedByTheirDifferences() {
    table("shop");
    one.response(
        "shop",
        "<Task><SyncTable><Name>shop</Name><Key>id</Key><AllowInsert>shop</AllowInsert></SyncTable></Task>");
    one.database().sql("CREATE TABLE pushed (id int PRIMARY KEY, n int)");
    one.response(
        "pushed", "<Task><ReceiveTable><Name>pushed</Name><Key>id</Key></ReceiveTable></Task>");
    Stream.of("shop", "pushed").forEach(task -> two.ok("grant", task, "branch", "--write"));

    branch.db().execute("CREATE TABLE shop (own INTEGER PRIMARY KEY, id INT, n INT)");
    branch.db().update("INSERT INTO shop (n) VALUES (5000), (5001)");
    branch.request(
        "shop",
        pull("shop").replace("<CreateTable>true</CreateTable>", "<WriteBack>Insert</WriteBack>"));
    received("shop");
    received("shop");
    assertThat(one.column("SELECT n FROM shop WHERE n > 1000"))
        .containsExactlyInAnyOrder("5000", "5001");
    assertEqual("shop", "TRUE");

    branch.db().execute("CREATE TABLE pushed AS SELECT id, n FROM shop");
    branch.request(
        "pushed",
        "<Task><SendTable><URL>hq:?task=pushed</URL><SQL>SELECT id, n FROM pushed</SQL></SendTable></Task>");
    assertThat(received("pushed")).isEqualTo(1002);
    branch.db().update("UPDATE pushed SET n = 0 WHERE id <= 2");
    assertThat(received("pushed")).isEqualTo(2);
    assertEqual("pushed", "TRUE");
  }

  @Test
  void aPlainClientWalksOneSnapshotToItsEnd() {
    table("paged");
    one.response(
        "paged",
        "<Task><SyncTable><SQL>SELECT id FROM paged ORDER BY id</SQL><PageSize>100</PageSize></SyncTable></Task>",
        "branch");
    List<Integer> ids = new ArrayList<>();
    for (String next = "?task=paged";
        next != null;
        one.database().sql("DELETE FROM paged WHERE random() < 0.1")) {
      HttpResponse<String> page =
          TestSite.send("GET", proxy.url("/RDSResponder" + next), bearer(token));
      assertThat(page.statusCode()).as(page.body()).isEqualTo(200);
      Pattern.compile("<id>(\\d+)")
          .matcher(page.body())
          .results()
          .forEach(id -> ids.add(Integer.valueOf(id.group(1))));
      Matcher link = Pattern.compile("next=\"([^\"]+)").matcher(page.body());
      next = link.find() ? link.group(1).replace("&amp;", "&") : null;
    }
    assertThat(ids).isEqualTo(IntStream.rangeClosed(1, 1000).boxed().toList());
  }

  @Test
  void anAdminStartsWatchesAndCancelsARunFromEitherNode() {
    try (Web web = new Web()) {
      one.request(
          "Slow",
          TestSite.members(
              web.on(
                  "/slow", Web.pausing(TestSite.streamStart("a=Ada"), new CountDownLatch(1), "")),
              ""));
      String run =
          "requests/" + two.site().documents().named(Document.Kind.REQUEST, "Slow").id() + "/run";
      String page =
          admin.post(run).headers().firstValue("Location").orElseThrow().replace("/admin/", "");
      await().atMost(LONG).until(() -> !web.seen.isEmpty());
      for (int node = 0; node < 2; node++) {
        assertThat(admin.page(page)).contains("Cancelling rolls");
      }
      assertThat(admin.post(run).headers().firstValue("Location")).contains("/admin/" + page);
      // A page in between, so that the cancel reaches the node that does not have the run.
      admin.page("nodes");
      admin.post(page + "/cancel");
      await().atMost(LONG).until(() -> admin.page(page).contains("Cancelled by ada"));
      assertThat(web.seen).hasSize(1);
    }
  }

  @Test
  void theStoreGivesAwayNoSessionAndNoNewToken() {
    assertThat(admin.post("accounts", "name", "new").statusCode()).isEqualTo(303);
    String stored =
        String.join(
            "",
            one.column(
                "SELECT encode(attribute_bytes, 'escape') FROM rds_store.spring_session_attributes"));
    String shown = admin.page("accounts").replaceFirst("(?s).*?(rds_[0-9a-f]{48}).*", "$1");
    assertThat(shown).hasSize(52);
    assertThat(stored).isNotEmpty().doesNotContain(shown, "rds.site.access.Account");

    String cookie =
        one.get("/admin/sign-in")
            .headers()
            .firstValue("Set-Cookie")
            .orElseThrow()
            .replaceFirst("=.*", "=");
    for (String id : one.column("SELECT session_id FROM rds_store.spring_session")) {
      assertThat(two.get("/admin/runs", "Cookie", cookie + id).statusCode()).isEqualTo(302);
    }
  }

  @Test
  void theWebhookHearsFromOneNode() {
    try (Web web = new Web()) {

      one.request("Broken", TestSite.members(web.url("/feed"), ""));
      one.rds("run", "Broken");
      // It answers late, so that both nodes find the news untold.
      one.ok(
          "setting",
          "set",
          "webhook",
          web.on(
              "/hook",
              exchange -> {
                LockSupport.parkNanos(1_500_000_000);
                Web.reply(200, "").handle(exchange);
              }));
      long id = one.site().documents().named(Document.Kind.REQUEST, "Broken").id();
      await()
          .atMost(LONG)
          .until(
              () ->
                  one.site().timetable().of(id).orElseThrow().failures() > 0
                      && new Health(one.site()).unreported().isEmpty());
      one.ok("setting", "unset", "webhook");
      assertThat(web.seen).filteredOn(seen -> seen.target().equals("/hook")).hasSize(1);
    }
  }
}
