package rds.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import rds.testing.Engine;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** A whole application's schema and rows, through {@code rds copy}. */
class CopiedApplicationTest {
  private static final List<String> QUERIES =
      List.of(
          "SELECT id, name, lead_id FROM teams",
          "SELECT id, email, name, mood, born, shout, team_id FROM people",
          "SELECT shop, no, line, qty FROM items",
          "SELECT * FROM events",
          "SELECT * FROM codes",
          "SELECT * FROM notes");

  @TempDir Path home;

  @ParameterizedTest
  @CsvSource({
    "POSTGRES,POSTGRES",
    "POSTGRES,MARIADB",
    "POSTGRES,SQLITE",
    "MARIADB,POSTGRES",
    "MARIADB,MARIADB",
    "MARIADB,SQLITE",
    "SQLITE,POSTGRES",
    "SQLITE,MARIADB",
    "SQLITE,SQLITE"
  })
  void theCopyRunsTheApplication(Engine from, Engine to) {
    TestDb source = RichSchema.fill(from.fresh());
    TestDb target = to.fresh();
    try (TestSite site = new TestSite(home)) {
      TestSite.Result first = site.rds("copy", source.url(), target.url());
      assertThat(first.status()).as(first.toString()).isZero();
      assertThat(first.out() + first.err())
          .contains("the view names")
          .doesNotContainPattern("(?m)^  the .*\\)$");
      assertEqual(source, target);
      if (from == to) {
        assertThat(RichSchema.catalog(target))
            .containsExactlyElementsOf(RichSchema.catalog(source));
      }
      assertThat(site.ok("copy", source.url(), target.url(), "--json"))
          .contains("\"inserted\"")
          .doesNotContainPattern("\"(inserted|updated|deleted)\" ?: ?[1-9]");
    }
    target.sql(
        "INSERT INTO teams (name) VALUES ('new')",
        "INSERT INTO people (email, team_id) VALUES ('c@x', 3)");
    assertThat(target.rows("SELECT id, mood FROM people WHERE email = 'c@x'"))
        .containsExactly("3|ok");
    assertThatThrownBy(() -> SchemaSyncTest.enforcing(target).sql("UPDATE codes SET code = 'b'"))
        .isNotNull();
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void laterChangesArriveWithTheirRows(Engine to) {
    TestDb source = RichSchema.fill(Engine.POSTGRES.fresh());
    TestDb target = to.fresh();
    try (TestSite site = new TestSite(home)) {
      site.ok("copy", source.url(), target.url());
      source.sql(
          "ALTER TYPE mood ADD VALUE 'meh'",
          "ALTER TABLE codes ADD rank_no int NOT NULL DEFAULT 4; ALTER TABLE codes ALTER rank_no DROP DEFAULT",
          "DROP VIEW names; ALTER TABLE items ALTER qty TYPE bigint; UPDATE items SET qty = 5000000000",
          "CREATE TABLE events_2025 PARTITION OF events FOR VALUES FROM ('2025-01-01') TO ('2026-01-01')",
          "INSERT INTO events VALUES (3, '2025-05-05', 'a'); UPDATE people SET mood = 'meh'");
      List<String> before = RichSchema.catalog(target);
      site.rds("copy", source.url(), target.url(), "--dry-run");
      assertThat(RichSchema.catalog(target)).isEqualTo(before);
      site.ok("copy", source.url(), target.url());
    }
    assertEqual(source, target);
    if (to == Engine.POSTGRES) {
      assertThat(RichSchema.catalog(target)).containsExactlyElementsOf(RichSchema.catalog(source));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void aSchemaThatExistsIsFilledAndKept(Engine engine) {
    TestDb source = RichSchema.fill(engine.fresh());
    TestDb target = RichSchema.create(engine.fresh());
    try (TestSite site = new TestSite(home)) {
      site.ok("copy", source.url(), target.url(), "--overwrite");
    }
    assertEqual(source, target);
    assertThat(RichSchema.catalog(target)).containsExactlyElementsOf(RichSchema.catalog(source));
  }

  @Test
  void inheritedRowsComeOnceAndACounterGoesOnDownwards() {
    TestDb source =
        Engine.POSTGRES
            .fresh()
            .sql(
                "CREATE TABLE base (id int GENERATED ALWAYS AS IDENTITY (INCREMENT -1) PRIMARY KEY, v text)",
                "CREATE TABLE heir () INHERITS (base)",
                "INSERT INTO base (v) VALUES ('a'), ('b'); INSERT INTO heir VALUES (7, 'c')");
    TestDb target = Engine.POSTGRES.fresh();
    try (TestSite site = new TestSite(home)) {
      site.ok("copy", source.url(), target.url());
    }
    target.sql("INSERT INTO base (v) VALUES ('new')");
    assertThat(target.rows("SELECT * FROM base UNION ALL SELECT * FROM heir ORDER BY id"))
        .containsExactly("-3|new", "-2|b", "-1|a", "7|c");
  }

  @Test
  void aLabelThatTheCatalogCannotShowLosesNoRow() {
    TestDb source =
        Engine.MARIADB
            .fresh()
            .sql(
                "CREATE TABLE t (id int PRIMARY KEY, e enum('😀', 'é'))",
                "INSERT INTO t VALUES (1, '😀')");
    TestDb target = Engine.MARIADB.fresh();
    try (TestSite site = new TestSite(home)) {
      site.ok("copy", source.url(), target.url());
    }
    assertThat(target.rows("SELECT e FROM t")).containsExactly("😀");
  }

  private static void assertEqual(TestDb source, TestDb target) {
    for (String query : QUERIES) {
      assertThat(target.rows(query))
          .as(query)
          .containsExactlyInAnyOrderElementsOf(source.rows(query));
    }
  }
}
