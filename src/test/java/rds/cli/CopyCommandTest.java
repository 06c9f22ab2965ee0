package rds.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import rds.testing.Engine;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.TestSite.Result;

class CopyCommandTest {
  private static final Path EXAMPLE = Path.of("examples/database");
  private static final String ORDERS = "SELECT id, customer, item FROM orders ORDER BY id";
  private static final String WRITES = "\"(inserted|updated|deleted)\":[^0]";

  @TempDir Path folder;
  private TestSite site;

  @BeforeEach
  void open() {
    site = new TestSite(folder.resolve("home"));
  }

  @AfterEach
  void close() {
    site.close();
  }

  private static TestDb shop(Engine engine) throws IOException {
    return engine.fresh().sql(Files.readString(EXAMPLE.resolve("shop.sql")).strip().split(";"));
  }

  static Stream<Arguments> pairs() {
    List<Engine> tuned = List.of(Engine.POSTGRES, Engine.MARIADB, Engine.SQLITE);
    return tuned.stream().flatMap(from -> tuned.stream().map(to -> Arguments.of(from, to)));
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void copiesThenWritesOnlyDifferencesAndUndoesThem(Engine from, Engine to) throws IOException {
    TestDb source = shop(from);
    TestDb target = to.fresh();
    site.ok("copy", source.url(), target.url());
    List<String> first = target.rows(ORDERS);
    assertThat(first).isEqualTo(source.rows(ORDERS));
    assertThat(site.ok("copy", source.url(), target.url(), "--json")).doesNotContainPattern(WRITES);

    source.sql(
        "INSERT INTO customers VALUES (4, 'north', 'Di', NULL)",
        "UPDATE orders SET customer = 4 WHERE customer = 1",
        "DELETE FROM customers WHERE id = 1");
    assertThat(site.ok("copy", source.url(), target.url(), "--dry-run")).contains("1 to delete");
    site.ok("copy", source.url(), target.url());
    assertThat(target.rows(ORDERS)).isEqualTo(source.rows(ORDERS));

    site.ok("undo", "4");
    assertThat(target.rows(ORDERS)).isEqualTo(first);
  }

  @ParameterizedTest
  @MethodSource("pairs")
  void theExampleCopiesACallersRowsBetweenSites(Engine from, Engine to) throws IOException {
    TestDb target = to.fresh();
    try (TestSite office = new TestSite(folder.resolve("office"))) {
      office.ok("database", "add", "default", shop(from).url());
      String token = office.ok("account", "add", "north");
      office.response("Shop", Files.readString(EXAMPLE.resolve("response.xml")), "north");
      String url = office.serve().url("/RDSResponder");
      site.okPiped(token, "remote", "add", url, "--token-file", "-", "--name", "hq");
      String request = EXAMPLE.resolve("request.xml").toString();

      site.ok("run", request, "--db", target.url());

      assertThat(target.rows("SELECT * FROM customers ORDER BY id"))
          .containsExactly("1|north|Ann", "2|north|Bo");
      assertThat(target.rows(ORDERS)).containsExactly("1|1|tea", "2|2|jam");
      assertThat(site.ok("run", request, "--db", target.url(), "--json"))
          .doesNotContainPattern(WRITES);
    }
  }

  @Test
  void anExportOfADatabasePrimesASite() throws IOException {
    TestDb source = shop(Engine.SQLITE);
    TestDb target = Engine.SQLITE.fresh();
    String file = folder.resolve("shop.xml").toString();
    site.ok("database", "add", "default", source.url());
    site.response("Shop", "<Task><SyncDatabase/></Task>");
    site.ok("export", "Shop", file);

    site.ok("run", EXAMPLE.resolve("request.xml").toString(), "--from", file, "--db", target.url());

    assertThat(target.rows(ORDERS)).isEqualTo(source.rows(ORDERS));
  }

  @Test
  void swappedNamesAndMassDeletionsNeedASecondWord() throws IOException {
    TestDb prod = shop(Engine.SQLITE);
    TestDb staging = Engine.SQLITE.fresh();
    site.ok("database", "add", "prod", prod.url());
    site.ok("database", "add", "staging", staging.url());
    site.ok("copy", "prod", "staging");
    staging.sql("DELETE FROM orders");

    Result swapped = site.rds("copy", "staging", "prod");
    assertThat(swapped.status()).isEqualTo(2);
    assertThat(swapped.err()).contains("has rows in", "--overwrite");
    assertThat(site.rds("copy", "staging", "prod", "--overwrite").err())
        .contains("--allow-deletes");
    assertThat(site.rds("copy", "staging", "prod", "--allow-deletes").status()).isEqualTo(2);
    assertThat(prod.rows(ORDERS)).hasSize(3);

    // The URL is the same source as its name.
    site.ok("copy", prod.url(), "staging");
    staging.sql("DELETE FROM orders");
    site.ok("copy", "staging", "prod", "--overwrite", "--allow-deletes");
    assertThat(prod.rows(ORDERS)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void aDatabaseIsNeverCopiedOntoItself(Engine engine) throws IOException {
    String url = shop(engine).url();
    String other =
        engine == Engine.SQLITE
            ? "jdbc:sqlite:"
                + Files.createLink(
                    Path.of(url.replace("jdbc:sqlite:", "") + ".link"),
                    Path.of(url.replace("jdbc:sqlite:", "")))
            : url.replace("127.0.0.1", "localhost");
    assertThat(other).isNotEqualTo(url);

    Result result = site.rds("copy", url, other, "--overwrite", "--json");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.json().get("error").asString()).contains("never copied onto itself");
  }

  @Test
  void aSavedCopyRunsAsATaskAndNoFileHoldsAPassword() throws IOException {
    TestDb source = shop(Engine.POSTGRES);
    TestDb target = Engine.POSTGRES.fresh();
    String secret = "&password=correct-horse";
    Result saved =
        site.rds(
            "copy",
            source.url() + secret,
            target.url() + secret,
            "--exclude",
            "audit_*",
            "--exclude",
            "*.password",
            "--save",
            "Staging",
            "--every",
            "60");
    assertThat(saved.status()).as(saved.err()).isZero();
    source.sql("UPDATE orders SET item = 'ham' WHERE id = 1");

    assertThat(site.ok("run", "Staging")).contains("1 updated").doesNotContain("audit");
    assertThat(site.ok("task", "list")).containsPattern("Staging +request +yes +every");
    assertThat(target.rows("SELECT * FROM customers")).contains("1|north|Ann");
    assertThat(saved + site.ok("runs") + site.ok("task", "show", "Staging"))
        .doesNotContain("correct-horse");
    try (Stream<Path> files = Files.walk(site.home.folder())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("correct-horse");
      }
    }
  }

  @Test
  void aWrongCallChangesAndStoresNothing() throws IOException {
    String source = shop(Engine.SQLITE).url();
    Path absent = folder.resolve("absent.db");
    for (List<String> call :
        List.of(
            List.of("jdbc:sqlite:" + absent, "default", "There is no file"),
            List.of("prod", "default", "There is no database \"prod\""),
            List.of(source, "default", "--every", "5", "Add --save NAME"),
            List.of(source, "default", "--save", "x", "--dry-run", "stores nothing"),
            List.of(source, "default", "--include", "", "takes patterns"),
            List.of(source, "default", "--include", "ordres", "--save", "x", "no tables to copy"),
            List.of(source, "default", "--exclude", "customers.pasword", "customers.password"))) {
      Result result =
          site.rds(
              Stream.concat(Stream.of("copy"), call.stream().limit(call.size() - 1))
                  .toArray(String[]::new));
      assertThat(result.status()).as(call.toString()).isEqualTo(2);
      assertThat(result.err()).contains(call.get(call.size() - 1));
    }
    assertThat(absent).doesNotExist();
    assertThat(site.ok("task", "list")).isEmpty();
    assertThat(site.column("SELECT name FROM sqlite_master")).doesNotContain("orders");
  }

  @Test
  void errorsNameOptionsAndASavedTaskItsElements() throws IOException {
    TestDb source = shop(Engine.SQLITE);
    TestDb target = Engine.SQLITE.fresh();
    String from = source.url();
    String into = target.url();
    site.ok("copy", from, into, "--save", "Saved");
    assertCure(site.rds("copy", from, into, "--exclude", "ordres"), "is to be excluded");

    source.sql("ALTER TABLE customers DROP COLUMN password");
    assertCure(site.rds("copy", from, into), "--exclude customers.password");

    target.sql("CREATE UNIQUE INDEX once ON orders (item)");
    source.sql("UPDATE orders SET item = 'tea'");
    assertCure(site.rds("copy", from, into), "column out with --exclude");
    assertThat(site.rds("run", "Saved").err()).contains("<BadRows>Skip</BadRows>");

    source.sql("DELETE FROM orders");
    assertCure(site.rds("copy", from, into), "--allow-deletes");
    source.sql("DROP TABLE orders");
    assertCure(site.rds("copy", from, into), "--exclude orders");
  }

  private static void assertCure(Result result, String cure) {
    assertThat(result.status()).isNotZero();
    assertThat(result.out() + result.err()).contains(cure).doesNotContainPattern("<[A-Z]|Line \\d");
  }

  @Test
  void aDefaultThatIsLeftOutIsListedUntilTheColumnHasOne() {
    String function = "CREATE FUNCTION code() RETURNS int LANGUAGE sql AS 'SELECT 7'";
    TestDb source =
        Engine.POSTGRES.fresh().sql(function, "CREATE TABLE t (n int NOT NULL DEFAULT code())");
    TestDb target = Engine.POSTGRES.fresh();
    for (int run = 0; run < 2; run++) {
      assertThat(site.ok("copy", source.url(), target.url(), "--json")).contains("default of t.n");
    }

    target.sql(function, "ALTER TABLE t ALTER n SET DEFAULT code()");
    assertThat(site.ok("copy", source.url(), target.url(), "--json")).doesNotContain("default of");
  }

  @Test
  void anInvisibleColumnIsCopiedAndListed() {
    TestDb source =
        Engine.MARIADB
            .fresh()
            .sql(
                "CREATE TABLE t (id int PRIMARY KEY, pin int INVISIBLE)",
                "INSERT INTO t (id, pin) VALUES (1, 42)");
    TestDb target = Engine.MARIADB.fresh();

    assertThat(site.ok("copy", source.url(), target.url(), "--json"))
        .contains("the INVISIBLE of the column pin of t");
    assertThat(target.rows("SELECT id, pin FROM t")).containsExactly("1|42");
  }

  @Test
  void aPartitionIsNotExcludedAloneAndAnUndoNamesSchemas() {
    TestDb source =
        Engine.POSTGRES
            .fresh()
            .sql(
                "CREATE SCHEMA sales",
                "CREATE TABLE sales.orders (id int PRIMARY KEY) PARTITION BY RANGE (id)",
                "CREATE TABLE sales.orders_old PARTITION OF sales.orders DEFAULT",
                "INSERT INTO sales.orders VALUES (1)");
    String target = Engine.POSTGRES.fresh().url();
    site.ok("copy", source.url(), target);
    assertThat(site.ok("undo", "1")).contains("sales.orders");

    for (String pattern : List.of("sales.orders_old", "*_old")) {
      assertCure(
          site.rds("copy", source.url(), target, "--exclude", pattern),
          "names a partition of sales.orders");
    }
  }

  /** More work tables than PostgreSQL is asked to drop at the commit. */
  @Test
  void changesManyTablesAtOnce() {
    TestDb source = Engine.SQLITE.fresh();
    TestDb target = Engine.POSTGRES.fresh();
    source.sql(each("CREATE TABLE t%d (id INT PRIMARY KEY)"));
    source.sql(each("INSERT INTO t%d VALUES (1), (2)"));
    site.ok("copy", source.url(), target.url());
    source.sql(each("UPDATE t%d SET id = 3 WHERE id = 1"));

    assertThat(site.ok("copy", source.url(), target.url()).lines())
        .filteredOn(line -> line.endsWith("1 inserted, 0 updated, 1 deleted"))
        .hasSize(110);
    assertThat(target.rows("SELECT relname FROM pg_class WHERE relpersistence = 't'")).isEmpty();
  }

  private static String[] each(String sql) {
    Stream<String> statements = IntStream.range(0, 110).mapToObj(sql::formatted);
    return Stream.of(Stream.of("BEGIN"), statements, Stream.of("COMMIT"))
        .flatMap(part -> part)
        .toArray(String[]::new);
  }
}
