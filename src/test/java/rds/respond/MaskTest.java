package rds.respond;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.testing.Engine;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.TestSite.Result;
import tools.jackson.databind.JsonNode;

/** Follows masked values, which all hold "secret" or 9876, down each way out of a site. */
@ParameterizedClass
@EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
class MaskTest {
  private static final String PEOPLE =
      "CREATE TABLE people (id BIGINT PRIMARY KEY, email VARCHAR(40) UNIQUE, pin VARCHAR(12), town VARCHAR(9))";
  private static final String FIELDS =
      mask("id", "Hash")
          + mask("email", "Email")
          + mask("pin", "Null")
          + "<Field><Name>town</Name></Field>";

  @Parameter Engine engine;
  @TempDir Path home;
  private TestSite site;
  private TestDb source;
  private TestDb copy;

  @BeforeEach
  void fill() {
    source = engine.fresh().sql(PEOPLE);
    copy = engine.fresh().sql(PEOPLE);
    source.insert(
        "people",
        IntStream.range(100, 200)
            .mapToObj(
                i ->
                    new Object[] {987_654_000L + i, "secret" + i + "@a.org", "secret" + i, "t" + i})
            .toList());
    site = new TestSite(home);
    site.ok("database", "add", "default", source.url());
  }

  @AfterEach
  void close() {
    if (site != null) {
      site.close();
    }
  }

  private static String mask(String column, String mask) {
    return "<Field><Name>%s</Name><Mask>%s</Mask></Field>".formatted(column, mask);
  }

  private static void assertHidden(Object shown) {
    assertThat(shown.toString()).doesNotContain("secret1", "987654");
  }

  private String serve(String more) {
    site.response(
        "T", "<Task><SyncTable><Name>people</Name>" + more + "</SyncTable></Task>", "anonymous");
    return "<URL>" + site.serve().url("/RDSResponder?task=T") + "</URL>";
  }

  private Result pull(String step) {
    Result result =
        site.piped("<Task>" + step + "</Task>", "run", "-", "--json", "--db", copy.url());
    assertHidden(result);
    assertHidden(copy.rows("SELECT * FROM people"));
    return result;
  }

  /** Received, inserted, updated and deleted. */
  private List<Integer> sync(String more) {
    Result result =
        pull(
            "<SyncTable><Name>people</Name><Key>id</Key><DeleteMissing>true</DeleteMissing>"
                + more
                + "</SyncTable>");
    assertThat(result.status()).as(result.toString()).isZero();
    JsonNode step = result.json().get("steps").get(0);
    return Stream.of("received", "inserted", "updated", "deleted")
        .map(name -> step.get(name).asInt())
        .toList();
  }

  private String get(String query) {
    return site.get("/RDSResponder?task=T" + query).body();
  }

  @Test
  void streamsPagesExportsAndComparisonsHaveOnlyTheMasks() throws IOException {
    String url = serve(FIELDS);
    assertThat(List.of(get(""), get("&pagesize=10"), site.ok("export", "T", "-")))
        .allSatisfy(body -> assertThat(body).contains("@x.test", "t100"))
        .allSatisfy(MaskTest::assertHidden);
    assertThat(sync(url)).containsExactly(100, 100, 0, 0);
    // The digests and sketches agree with the masked copy, so they are made of masked values.
    source.sql("UPDATE people SET pin = 'secret1'");
    assertThat(sync(url)).containsExactly(0, 0, 0, 0);
    source.sql("UPDATE people SET email = 'secret1@b.org' WHERE town = 't100'");
    assertThat(sync(url)).containsExactly(1, 0, 1, 0);
    assertThat(sync(url + "<Only>SELECT id FROM people WHERE town = 't101'</Only>"))
        .containsExactly(1, 0, 0, 0);
    // Nobody can ask whether a real key is there.
    assertThat(sync(url + "<Only>SELECT 900000000 + 87654101</Only>")).containsExactly(0, 0, 0, 0);
    assertNoFileHasThem();
  }

  @Test
  void changedAndDeletedKeysAreMasked() {
    site.ok("track", "people");
    String url = serve(FIELDS + "<Key>id</Key><Track>people</Track>");
    sync(url);
    source.sql(
        "DELETE FROM people WHERE town = 't100'",
        "UPDATE people SET pin = NULL WHERE town = 't101'");
    // A comparison would not have sent the row whose masks are as they were.
    assertThat(sync(url)).containsExactly(1, 0, 0, 1);
  }

  @Test
  void joinsHoldAcrossTablesAndWidthsWithFrom() throws IOException {
    String orders =
        "CREATE TABLE orders (person INT, code VARCHAR(9), FOREIGN KEY (person) REFERENCES people (id))";
    copy.sql(engine == Engine.MARIADB ? orders.replace("INT", "BIGINT") : orders);
    source.sql(
        "CREATE TABLE orders (person INT, code VARCHAR(9))",
        "INSERT INTO orders SELECT id, pin FROM people");
    String steps =
        "<SyncTable><From>default</From><Name>people</Name><Key>id</Key>%s</SyncTable><SyncTable><From>default</From><Name>orders</Name><Key>*</Key>%s</SyncTable>"
            .formatted(FIELDS, mask("person", "Hash") + mask("code", "Hash"));
    assertThat(pull(steps).status()).isZero();
    assertThat(copy.rows("SELECT DISTINCT code FROM orders JOIN people ON id = person"))
        .hasSize(100)
        .allSatisfy(MaskTest::assertHidden);
    assertThat(pull(steps).json().findValues("inserted")).allMatch(count -> count.asInt() == 0);
    assertNoFileHasThem();
  }

  @Test
  void anErrorQuotesNoValue() throws IOException {
    String failing =
        switch (engine) {
          case POSTGRES -> "CAST(pin AS INT) = 1";
          case MARIADB -> "id * id * id = 1";
          default -> "json_extract('{}', pin) = 1";
        };
    String url = serve(FIELDS + "<SQLCriteria>" + failing + "</SQLCriteria>");
    assertThat(pull("<SyncTable><Name>people</Name><Key>id</Key>" + url + "</SyncTable>").status())
        .isNotZero();
    Result export = site.rds("export", "T", "-");
    assertThat(export.err()).contains("withheld");
    assertHidden(export + get(""));
    Result marking =
        export(
            "<Task><SyncTable><Name>people</Name>%s</SyncTable><RunSQL><SQL>UPDATE people SET email = (SELECT e FROM (SELECT MIN(email) e FROM people) m)</SQL></RunSQL></Task>"
                .formatted(FIELDS));
    assertThat(marking.err()).contains("withheld");
    assertHidden(marking);
    assertNoFileHasThem();
  }

  @Test
  void whatWouldLeakOrNotFitIsRefused() {
    assertThat(refusal(mask("mail", "Hash"))).contains("no column \"mail\"");
    assertThat(refusal(mask("pin", "Email"))).contains("cannot hold a text of 20");
    assertThat(refusal(FIELDS + "<ChangedAt>id</ChangedAt>"))
        .contains("tells callers its latest value");
    assertThat(refusal(FIELDS + "<Key>id</Key><AllowInsert>people</AllowInsert>"))
        .contains("need the real key");
    String step = "<SyncTable><URL>hq:?task=T</URL><Name>people</Name><Key>id</Key>%s</SyncTable>";
    assertThat(pull(step.formatted(FIELDS)).toString()).contains("already left its source");
  }

  private Result export(String task) {
    Result stored = site.piped(task, "task", "add", "--response", "Other", "-");
    return stored.status() == 0 ? site.rds("export", "Other", "-") : stored;
  }

  private String refusal(String more) {
    Result result = export("<Task><SyncTable><Name>people</Name>" + more + "</SyncTable></Task>");
    assertThat(result.status()).isNotZero();
    return result.err();
  }

  /** The store, the history and the log. */
  private void assertNoFileHasThem() throws IOException {
    try (Stream<Path> files = Files.walk(home)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
            .as("%s", file)
            .doesNotContain("secret1");
      }
    }
  }
}
