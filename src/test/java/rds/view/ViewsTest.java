package rds.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rds.testing.EachEngine;
import rds.testing.Engine;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.TestSite.Result;
import rds.testing.Visitor;

/** A shop that serves tables, and an office that queries them. */
class ViewsTest {
  private static final Path EXAMPLE = Path.of("examples/views");

  @TempDir static Path shopHome;
  private static TestSite shop;
  private static String token;

  @TempDir Path folder;
  private TestSite office;

  @BeforeAll
  static void openShop() {
    shop = new TestSite(shopHome).serve();
    token = shop.ok("account", "add", "office");
  }

  @BeforeEach
  void openOffice() {
    office = new TestSite(folder.resolve("office"));
    office.okPiped(
        token, "remote", "add", shop.url("/Table"), "--name", "shop", "--token-file", "-");
  }

  @AfterEach
  void closeOffice() {
    office.close();
  }

  @AfterAll
  static void closeShop() {
    shop.close();
  }

  @Test
  void grantsAreEnforced() {
    shop.db().execute("CREATE TABLE mytable (id INTEGER PRIMARY KEY, secret TEXT)");
    shop.db().update("INSERT INTO mytable VALUES (1, 'x')");
    String named = shop.ok("account", "add", "user_name");
    Supplier<List<Integer>> statuses =
        () ->
            Stream.of(new String[0], TestSite.bearer(token), TestSite.bearer(named))
                .map(headers -> shop.get("/Table/default/MYTABLE", headers).statusCode())
                .toList();
    assertThat(statuses.get()).containsExactly(401, 404, 404);
    assertThat(shop.rds("sql", "GRANT SELECT ON MYTABLE TO PUBLIC, nobody").status()).isEqualTo(2);
    assertThat(statuses.get()).containsExactly(401, 404, 404);
    shop.ok("sql", "GRANT SELECT ON MYTABLE TO user_name");
    assertThat(statuses.get()).containsExactly(401, 403, 200);
    assertThat(office.rds("sql", "SELECT * FROM shop:/default/mytable").err())
        .contains("rds sql 'GRANT SELECT ON default.mytable TO ACCOUNT'");
    shop.ok("sql", "GRANT SELECT ON MYTABLE TO PUBLIC");
    assertThat(statuses.get()).containsExactly(401, 200, 200);
    shop.ok("sql", "GRANT SELECT ON MYTABLE TO ANONYMOUS");
    assertThat(statuses.get()).containsExactly(200, 200, 200);
    assertThat(shop.get("/Table/default/ccMembers").statusCode()).isEqualTo(401);
    assertThat(shop.get("/Table").statusCode()).isEqualTo(401);
    shop.ok("sql", "revoke select on default.mytable from anonymous, public;");
    assertThat(statuses.get()).containsExactly(401, 403, 200);
  }

  @ParameterizedTest
  @EachEngine
  void viewsFollowTablesWithAndWithoutAKey(Engine engine) {
    String db = "db_" + engine;
    TestDb source =
        engine
            .fresh()
            .sql(
                "CREATE TABLE users (id INT PRIMARY KEY, \"FullName\" VARCHAR(20))",
                "CREATE TABLE \"ArticleLinks\" (author INT, link VARCHAR(20))",
                "INSERT INTO users VALUES (1, 'Ada'), (2, NULL)",
                "INSERT INTO \"ArticleLinks\" VALUES (1, 'a;b'), (1, 'a;b'), (2, 'http://x/<y>')");
    shop.ok("database", "add", db, source.url());
    shop.ok(
        "sql",
        "GRANT SELECT ON users TO PUBLIC; GRANT SELECT ON ArticleLinks TO office",
        "--db",
        source.url());
    if (engine.pick(true, true, true, false)) {
      shop.ok(
          "sql",
          "CREATE INDEX deltaidx TYPE DeltaBTree users; CREATE INDEX deltaidx TYPE DeltaBTree ArticleLinks",
          "--db",
          db);
    }
    TestDb local =
        engine
            .fresh()
            .sql(
                "CREATE TABLE ranks (id INT, stars INT)",
                "INSERT INTO ranks VALUES (1, 5), (2, 3)");
    office.ok("database", "add", "default", local.url());
    String users = shop.url("/Table/" + db + "/users");
    String links = shop.url("/Table/" + db + "/ArticleLinks");

    assertThat(office.ok("sql", "select * from " + users + ";").toLowerCase(Locale.ROOT))
        .isEqualTo("id\tfullname\n1\tada\n2\t\\n");
    assertThat(office.ok("sql", "select * from " + links + " where link = 'http://x/<y>'"))
        .endsWith("\n2\thttp://x/<y>");
    office.ok(
        "sql", "CREATE MATERIALIZED PERIODIC REFRESH VIEW acme_users AS SELECT * FROM " + users);
    office.ok(
        "sql",
        "CREATE MATERIALIZED PERIODIC REFRESH VIEW Joined AS SELECT u.FullName, ArticleLinks.link, stars FROM %s JOIN %s u ON u.id = author JOIN ranks ON ranks.id = u.id WHERE author IN (SELECT id FROM %2$s)"
            .formatted(links, users));
    String joined = "SELECT * FROM Joined ORDER BY stars";
    assertThat(local.rows(joined)).containsExactly("NULL|http://x/<y>|3", "Ada|a;b|5", "Ada|a;b|5");

    source.sql(
        "UPDATE users SET \"FullName\" = 'Bo' WHERE id = 2",
        "DELETE FROM \"ArticleLinks\" WHERE author = 1",
        "ALTER TABLE users ADD later INT");
    office.ok("run", "joined");
    office.ok("run", "acme_users");
    assertThat(local.rows(joined)).containsExactly("Bo|http://x/<y>|3");
    assertThat(local.rows("SELECT * FROM acme_users ORDER BY id")).containsExactly("1|Ada", "2|Bo");
    source.sql("DELETE FROM users");
    office.ok("run", "joined");
    assertThat(local.rows(joined)).isEmpty();

    assertThat(
            office
                .rds(
                    "sql",
                    "CREATE MATERIALIZED REFRESH VIEW bad AS SELECT u.nope FROM " + users + " u")
                .err())
        .containsIgnoringCase("nope");
    assertThat(
            office
                .rds("sql", "CREATE MATERIALIZED REFRESH VIEW ranks AS SELECT * FROM " + users)
                .status())
        .isEqualTo(2);
    assertThat(office.rds("sql", "DROP VIEW ranks").status()).isEqualTo(2);
    office.ok(
        "sql", "DROP VIEW joined; DROP MATERIALIZED VIEW acme_users; DROP VIEW IF EXISTS bad");
    assertThat(office.site().databases().tables("default"))
        .allMatch(table -> table.matches("(?i)ranks|rds_commits|rds_positions"));
    assertThat(office.ok("task", "list")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"POSTGRES", "MARIADB", "SQLITE", "MySQL"})
  void aComputedViewWritesOnlyTheRowsThatDiffer(String engine) {
    boolean mySql = engine.equals("MySQL");
    TestDb local = mySql ? Engine.freshMySql() : Engine.valueOf(engine).fresh();
    local.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9), f REAL, j JSON)",
        "INSERT INTO t (id, v) VALUES (1, 'a'), (2, 'a'), (3, 'a'), (4, NULL), (5, ''), (6, 'b')");
    String strict = mySql ? "&sessionVariables=sql_require_primary_key=ON" : "";
    office.ok("database", "add", "default", local.url() + strict);
    office.ok("sql", "CREATE MATERIALIZED PERIODIC REFRESH VIEW w AS SELECT v, f, j FROM t");
    office.ok("track", "w");
    String log = local.rows("SELECT log FROM rds_tracked").get(0);
    Map<String, Integer> writes = new LinkedHashMap<>();
    writes.put("UPDATE t SET id = id + 10", 0);
    writes.put("DELETE FROM t WHERE id = 11", 1);
    writes.put("INSERT INTO t (id, v) VALUES (7, 'a'), (8, NULL)", 2);
    writes.put("UPDATE t SET v = 'B' WHERE v = 'b'", 2);
    writes.put("UPDATE t SET f = 1.5, j = '[1]' WHERE id = 7", 2);
    writes.forEach(
        (change, count) -> {
          local.sql("DELETE FROM " + log, change);
          office.ok("run", "w");
          assertThat(local.rows("SELECT * FROM " + log)).as(change).hasSize(count);
          assertThat(local.rows("SELECT * FROM w"))
              .containsExactlyInAnyOrderElementsOf(local.rows("SELECT v, f, j FROM t"));
        });
  }

  @Test
  void theExampleStaysFreshAndOutlivesItsRemote() throws IOException {
    TestDb store =
        new TestDb(
            Engine.SQLITE, "jdbc:sqlite:" + folder.resolve("storedb.db") + "?busy_timeout=9000");
    Files.readAllLines(EXAMPLE.resolve("shop.sql")).stream().skip(1).forEach(store::sql);
    String sales = "SELECT name || '=' || total FROM sales ORDER BY name";
    Visitor admin = Visitor.admin(office.serve(), "root");
    try (TestSite remote = new TestSite(folder.resolve("shop")).serve()) {
      office.okPiped(
          remote.ok("account", "add", "office"),
          "remote",
          "add",
          remote.url("/Table"),
          "--token-file",
          "-");
      assertThat(
              remote.okPiped(
                  Files.readString(EXAMPLE.resolve("serve.sql")), "sql", "-", "--db", store.url()))
          .contains("as the database \"storedb\"");
      String views = Files.readString(EXAMPLE.resolve("views.sql"));
      assertThat(Path.of("docs/views.md"))
          .content()
          .contains(views.substring(views.indexOf('\n') + 1));
      assertThat(admin.submit("sql", "sql", views.replace("http://127.0.0.1:8080", remote.url(""))))
          .contains("Created the view catalogue, with 3 rows", "Created the view sales", "live");
      assertThat(office.column(sales)).containsExactly("anvil=120", "bolt=150");

      await()
          .until(
              () -> office.site().timetable().all().stream().allMatch(task -> task.last() != null));
      store.sql("INSERT INTO orders VALUES (4, 3, 2)");
      await().until(() -> office.column(sales).contains("chain=30"));
      store.sql("UPDATE products SET price = 100 WHERE id = 1");
      await().until(() -> office.column(sales).contains("anvil=100"));
      assertThat(office.ok("run", "catalogue")).contains("1 received, 0 inserted, 1 updated");

      assertThat(remote.rds("sql", "DROP INDEX changes", "--db", "storedb").err())
          .contains("ON table");
      remote.ok(
          "sql", "DROP INDEX changes ON storedb.orders; DROP INDEX changes", "--db", "storedb");
      assertThat(store.rows("SELECT name FROM sqlite_master")).containsOnly("products", "orders");
    }
    assertThat(office.rds("run", "sales").status()).isEqualTo(1);
    assertThat(admin.submit("sql", "sql", "SELECT '<' || name AS n, total FROM sales"))
        .contains("3 rows", "&lt;anvil");
    assertThat(admin.submit("sql", "sql", "DROP VIEW \"sales\""))
        .contains("Dropped the view sales");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "DELETE FROM ccMembers | does not understand",
        "SELECT 1; DROP TABLE ccMembers | Write one of",
        "-- nothing | no statement",
        "SELECT * FROM shop:/a/b WHERE AND | cannot read the SELECT",
        "SELECT 'open | cannot read the SELECT",
        "SELECT shop:/a/b FROM ccMembers | only where a table does",
        "SELECT * FROM nowhere:/a/b | No remote is named",
        "WITH x AS (SELECT 1) DELETE FROM ccMembers | A SELECT belongs here",
        "CREATE MATERIALIZED REFRESH VIEW v AS | cannot read the SELECT",
        "CREATE MATERIALIZED REFRESH VIEW v AS SELECT 1 | Make it PERIODIC",
        "GRANT SELECT ON ccMember TO PUBLIC | ccMembers",
        "REVOKE SELECT ON ccMembers FROM PUBLIC | Nobody was granted"
      })
  void aMistakeGetsItsCure(String statement, String cure) {
    Result result = office.piped(statement, "sql", "-");
    assertThat(result.err()).contains(cure);
    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
  }
}
