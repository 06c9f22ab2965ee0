package rds.web.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static rds.testing.TestSite.members;

import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.manage.Drafts;
import rds.site.access.Profile;
import rds.site.databases.SiteDatabases;
import rds.testing.Browser;
import rds.testing.Engine;
import rds.testing.LoggingServers;
import rds.testing.RoundRobin;
import rds.testing.SelfSigned;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.Visitor;
import rds.testing.Web;
import rds.web.admin.page.Page;

/** The pages with database servers, TLS, other people's logins and a proxy. */
class IntegrationPagesTest {
  private static Web web;
  private static TestSite site;
  private static Visitor admin;

  @BeforeAll
  static void serve(@TempDir Path folder) {
    web = new Web();
    site = new TestSite(folder).serve();
    admin = Visitor.admin(site, "ada");
  }

  @AfterAll
  static void stop() {
    site.close();
    web.close();
  }

  private static String path(HttpResponse<?> answer) {
    return answer.headers().firstValue("Location").orElseThrow().replace("/admin/", "");
  }

  private static String ended(String run) {
    return await().until(() -> admin.page(run), page -> !page.contains("data-live"));
  }

  private static String task(String name, String url) {
    return path(admin.post("requests/new", "name", name, "xml", members(url, "")));
  }

  private static void add(String name, TestDb database) {
    assertThat(admin.submit("databases", "name", name, "url", database.url())).contains("answers:");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB"})
  void previewsShowRowsAndChangeNothing(Engine engine) {
    TestDb db =
        engine
            .fresh()
            .sql(
                "CREATE TABLE people (email VARCHAR(40) PRIMARY KEY, name VARCHAR(40))",
                "INSERT INTO people VALUES ('a@x', 'Ada')");
    add(engine.name(), db);
    String in = "<Database>" + engine + "</Database>";
    assertThat(
            admin.submit(
                "responses/new/preview",
                "xml",
                "<Task>"
                    + in
                    + "<Parameter><Name>who</Name></Parameter><SyncTable>"
                    + "<SQL>SELECT name FROM people WHERE email = :who</SQL></SyncTable>"
                    + "<RunSQL><SQL>DELETE FROM people</SQL></RunSQL></Task>",
                "parameter.who",
                "a@x"))
        .contains("<td>Ada</td>");

    String url = web.on("/" + engine, TestSite.stream("a@x=Augusta", "b@x=Bo"));
    String preview =
        admin.submit(
            "requests/new/preview",
            "xml",
            members(url, "").replace("<Task>", "<Task>" + in).replace("ccMembers", "people"));
    assertThat(ended(preview.replaceFirst("(?s).*data-live=\"(runs/\\d+).*", "$1")))
        .contains("nothing was changed", "1 row of people to insert", "Augusta");
    assertThat(db.rows("SELECT * FROM people")).containsExactly("a@x|Ada");

    assertThat(
            admin.submit(
                "responses/new",
                "name",
                "Wrong key",
                "xml",
                "<Task>" + in + "<SyncTable><Name>people</Name><Key>mail</Key></SyncTable></Task>"))
        .contains("no column of this step");
  }

  @Test
  void aTableInAnotherSchemaIsListedBrowsedGrantedAndRevoked() {
    TestDb db =
        Engine.POSTGRES
            .fresh()
            .sql(
                "CREATE SCHEMA sales",
                "CREATE TABLE sales.orders AS SELECT generate_series(1, 5101) AS id",
                "ALTER TABLE sales.orders ADD PRIMARY KEY (id)");
    add("shop", db);
    assertThat(admin.page("databases/tables?database=shop")).contains(">sales.orders<");
    assertThat(admin.page("databases/rows?database=shop&table=sales.orders&skip=5100"))
        .contains("<td>5101</td>", "of 5,101 rows");

    String served = "/Table/shop/sales.orders";
    admin.submit("sql", "database", "shop", "sql", "GRANT SELECT ON sales.orders TO ANONYMOUS");
    assertThat(site.get(served).statusCode()).isEqualTo(200);
    admin.submit("sql", "database", "shop", "sql", "REVOKE SELECT ON sales.orders FROM ANONYMOUS");
    assertThat(site.get(served).statusCode()).isIn(401, 404);
  }

  @Test
  void aLoginThatOnlyReadsSeesTheTablesButNoneOfRdssOwn() {
    TestDb db = Engine.POSTGRES.fresh().sql("CREATE TABLE stock (id INT PRIMARY KEY)");
    add("owner", db);
    assertThat(admin.submit("databases/track", "database", "owner", "table", "stock"))
        .contains("Untrack")
        .doesNotContain(">rds_");
    db.sql("CREATE ROLE pages_reader LOGIN", "GRANT SELECT ON stock TO pages_reader");
    add("reader", new TestDb(db.engine(), db.url().replaceFirst("user=\\w+", "user=pages_reader")));
    assertThat(admin.page("databases/tables?database=reader")).contains("Serve it: stock");
  }

  @Test
  void aTableIsTrackedByLogOrThePageSaysWhatTheServerLacks() {
    String table = "CREATE TABLE stock (id INT PRIMARY KEY)";
    add("plain", Engine.POSTGRES.fresh().sql(table));
    assertThat(admin.submit("databases/track?by=log", "database", "plain", "table", "stock"))
        .contains("ALTER SYSTEM SET wal_level = logical;", "Track by log");
    add("logged", LoggingServers.fresh(Engine.POSTGRES).sql(table));
    assertThat(admin.submit("databases/track?by=log", "database", "logged", "table", "stock"))
        .contains("By log", "Stop tracking stock?")
        .doesNotContain("Track by log");
    assertThat(new Drafts(site.site()).serving("logged", "stock")).contains("<Track>stock</Track>");
    assertThat(admin.submit("databases/untrack", "database", "logged", "table", "stock"))
        .contains("Track by log");
    assertThat(admin.page("databases/tables?database=default")).doesNotContain("Track by log");
  }

  @Test
  void aDatabaseThatServeWasGivenCannotBeEditedInVain(@TempDir Path folder) {
    String given = Engine.SQLITE.fresh().url();
    try (TestSite started = new TestSite(folder).serve(given)) {
      Visitor visitor = Visitor.admin(started, "bo");
      for (String action : List.of("databases", "databases/edit")) {
        assertThat(visitor.submit(action, "name", "default", "url", site.database().url()))
            .contains("started with --db");
      }
      assertThat(started.site().databases().list()).noneMatch(SiteDatabases.Entry::stored);
    }
  }

  @Test
  void aRemoteOverTlsIsTrustedByItsPrivateCa(@TempDir Path folder) throws Exception {
    SelfSigned files = SelfSigned.in(folder);
    String certificate = files.certificate().toString();
    Path otherKey =
        Files.writeString(
            folder.resolve("other.pem"),
            SelfSigned.pem(
                "PRIVATE KEY",
                KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded()));
    assertThat(admin.submit("settings/tls", "certificate", certificate, "key", otherKey.toString()))
        .contains("its own key");

    try (TestSite source = new TestSite(folder.resolve("source"))) {
      source.site().settings().setTls(certificate, files.key().toString());
      source
          .serve()
          .response(
              "All",
              "<Task><SyncTable><SQL>SELECT 'tls@x' AS Email</SQL></SyncTable></Task>",
              "anonymous");
      String task = task("Over TLS", source.url("/RDSResponder?task=All"));
      String prefix = source.url("/RDSResponder");
      assertThat(ended(path(admin.post(task + "/run"))))
          .contains("is not trusted", "remotes/edit?remote=" + Page.escaped(prefix))
          .doesNotContain("--ca-file");
      admin.submit(
          "remotes/edit",
          "remote",
          prefix,
          "prefix",
          prefix,
          "ca",
          Files.readString(files.certificate()));
      assertThat(ended(path(admin.post(task + "/run")))).contains("Done.", "tls@x");
    }
  }

  @Test
  void basicHeaderAndQuerySecretsArePresentedAndOutliveAnEdit() {
    for (String scheme : new String[] {"Basic", "Header", "Query"}) {
      String url = web.on("/" + scheme, TestSite.stream());
      admin.submit("remotes", "prefix", url, "scheme", scheme, "label", "old", "secret", "s&cret");
      admin.submit("remotes/edit", "remote", url, "prefix", url, "scheme", scheme, "label", "key");
      assertThat(ended(path(admin.post(task(scheme, url) + "/run")))).contains("Done.");
      Web.Seen seen = web.last();
      switch (scheme) {
        case "Basic" ->
            assertThat(seen.headers().getFirst("Authorization"))
                .isEqualTo(
                    "Basic " + Base64.getEncoder().encodeToString("key:s&cret".getBytes(UTF_8)));
        case "Header" -> assertThat(seen.headers().getFirst("key")).isEqualTo("s&cret");
        default -> assertThat(seen.target()).endsWith("?key=s%26cret");
      }
    }
  }

  @Test
  void behindAProxyWithAPathEveryLinkStaysOnIt(@TempDir Path folder) {
    try (Browser browser = new Browser();
        TestSite inner = new TestSite(folder)) {
      inner.ok("setting", "set", "url", "http://127.0.0.1/sync");
      IntStream.range(0, 51).forEach(i -> inner.site().accounts().add("shop " + i, Profile.PLAIN));
      String server = "http://" + URI.create(inner.serve().url("")).getAuthority();
      try (RoundRobin proxy = new RoundRobin(server)) {
        new Visitor(proxy.url("/sync"))
            .accept(inner.site().invitations().first().orElseThrow(), "ada");
        browser.driver.get(proxy.url("/sync/admin/accounts?search=shop"));
        browser.type("Name", "ada");
        browser.type("Password", Visitor.PASSWORD);
        browser.click("Sign in");
        browser.click("Next");
        assertThat(browser.text()).contains("51 to 51 of 51 accounts found");
        browser.click("Response Tasks");
        browser.click("New response task");
        browser.type("Name", "One");
        browser.paste("<Task><SyncTable><SQL>SELECT 1 AS n</SQL></SyncTable></Task>");
        browser.awaitText("This is a valid response task");
        browser.click("Save");
        assertThat(browser.find("#URL").getText())
            .isEqualTo("http://127.0.0.1/sync/RDSResponder?task=One");
        assertThat(browser.driver.getCurrentUrl()).startsWith(proxy.url("/sync/admin/responses/"));
        assertThat(browser.driver.manage().logs().get("browser").getAll()).isEmpty();
      }
    }
  }
}
