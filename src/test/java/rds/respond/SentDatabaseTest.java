package rds.respond;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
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

/** What a response task's {@code SyncDatabase} masks and follows. */
@ParameterizedClass
@EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
class SentDatabaseTest {
  private static final String MASKS =
      """
      <Table><Name>people</Name>
        <Field><Name>id</Name><Mask>Hash</Mask></Field>
        <Field><Name>pin</Name><Mask>Null</Mask></Field>
        <Field><Name>rank_name</Name><Mask>Hash</Mask></Field>
      </Table>""";

  @Parameter Engine engine;
  @TempDir Path home;
  private TestSite site;
  private TestDb source;
  private TestDb copy;

  @BeforeEach
  void fill() {
    source = engine.fresh();
    copy = engine.fresh();
    if (engine == Engine.POSTGRES) {
      source.sql("CREATE TYPE ranks AS ENUM ('secret1', 'secret2')");
    }
    source.sql(
        """
        CREATE TABLE people (id INT PRIMARY KEY, town VARCHAR(9),
          pin VARCHAR(12) NOT NULL DEFAULT 'secret3' CHECK (pin <> 'secret4'), rank_name %s,
          hint VARCHAR(7) GENERATED ALWAYS AS (SUBSTR(pin, 1, 7)) STORED)"""
            .formatted(engine.pick("ranks", "ENUM('secret1', 'secret2')", "TEXT", "")),
        "CREATE TABLE visits (person INT, note VARCHAR(9), FOREIGN KEY (person) REFERENCES people (id))",
        "INSERT INTO people (id, town, rank_name) VALUES (987654001, 'a', 'secret1'), (987654002, 'b', 'secret2')",
        "INSERT INTO visits VALUES (987654001, 'x'), (987654001, 'x')");
    site = new TestSite(home);
    site.ok("database", "add", "default", source.url());
  }

  @AfterEach
  void close() {
    if (site != null) {
      site.close();
    }
  }

  private String serve(String inside) {
    site.response("T", "<Task><SyncDatabase>" + inside + "</SyncDatabase></Task>", "anonymous");
    return "<URL>" + site.serve().url("/RDSResponder?task=T") + "</URL>";
  }

  private Result pull(String inside) {
    String task =
        "<Task><SyncDatabase>%s<CreateTable>true</CreateTable><DeleteMissing>true</DeleteMissing></SyncDatabase></Task>";
    return site.piped(task.formatted(inside), "run", "-", "--json", "--db", copy.url());
  }

  /** How many rows came for each table. */
  private Map<String, Integer> received(String inside) {
    Result result = pull(inside);
    assertThat(result.status()).as(result.toString()).isZero();
    Map<String, Integer> rows = new TreeMap<>();
    result
        .json()
        .get("steps")
        .forEach(it -> rows.put(it.get("table").asString(), it.get("received").asInt()));
    return rows;
  }

  private static void assertHidden(Object shown) {
    assertThat(shown.toString()).doesNotContain("secret", "987654");
  }

  private void assertMaskedCopy(String inside) {
    received(inside);
    assertThat(copy.rows("SELECT * FROM people JOIN visits ON person = id"))
        .hasSize(2)
        .allSatisfy(SentDatabaseTest::assertHidden);
    assertHidden(pull(inside));
    source.sql("ALTER TABLE people RENAME COLUMN rank_name TO grade");
    assertThat(pull(inside).status()).isIn(1, 2);
    assertHidden(copy.rows("SELECT * FROM people"));
  }

  @Test
  void neitherItsDescriptionNorAReferenceGivesAMaskedValueAway() {
    String url = serve(MASKS);
    String described = site.get("/RDSResponder?task=T", "RDS-Schema", "true").body();
    assertThat(described).contains("<Schema", "ForeignKey", "rank_name");
    assertHidden(described);
    assertHidden(site.ok("export", "T", "-"));
    assertMaskedCopy(url);
  }

  @Test
  void masksWithFrom() {
    assertMaskedCopy("<From>default</From>" + MASKS);
  }

  @Test
  void aTableThatInheritsAMaskedColumnIsMaskedToo() {
    assumeTrue(engine == Engine.POSTGRES);
    source.sql(
        "CREATE TABLE staff () INHERITS (people)",
        "INSERT INTO staff (id, town) VALUES (987654003, 'staffed')");
    serve(MASKS);
    String exported = site.ok("export", "T", "-");
    assertThat(exported).contains("staffed");
    assertHidden(exported);
  }

  @Test
  void followsEachTrackedTableAndComparesTheOthers() {
    assertThat(site.ok("track", "--all")).contains("Tracking 2 tables");
    String url = serve("<Track>*</Track>");
    received(url);
    // On MariaDB, adding the foreign keys after the first load brings one comparison.
    received(url);
    // Only a comparison notices an edit to the copy.
    copy.sql(
        "UPDATE people SET town = 'edited' WHERE town = 'a'", "UPDATE visits SET note = 'edited'");
    assertThat(received(url)).isEqualTo(Map.of("people", 0, "visits", 0));
    source.sql(
        "UPDATE people SET town = 'c' WHERE town = 'b'",
        "INSERT INTO visits VALUES (987654001, 'x')");
    assertThat(received(url)).isEqualTo(Map.of("people", 1, "visits", 3));
    assertThat(copy.rows("SELECT town FROM people")).containsExactlyInAnyOrder("edited", "c");
    site.ok("untrack", "visits");
    // On SQLite, any change to the schema brings one comparison.
    received(url);
    copy.sql("UPDATE people SET town = 'edited'", "UPDATE visits SET note = 'edited'");
    assertThat(received(url)).isEqualTo(Map.of("people", 0, "visits", 3));
    site.ok("untrack", "--all");
    assertThat(site.rds("track").err()).contains("No table is tracked");
    assertThat(received(url)).isEqualTo(Map.of("people", 2, "visits", 0));
  }
}
