package rds.request.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rds.merge.outcome.Outcome;
import rds.request.Report;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestDb;

/** A copy whose source redefines or drops parts of its tables between runs. */
class SourceMigrationTest {
  private static final String STEP =
      "<SyncDatabase><From>source</From>%s<CreateTable>true</CreateTable><DeleteMissing>true</DeleteMissing></SyncDatabase>";

  private Link link;

  private void start(String source, String target) {
    link = new Link(fresh(source), fresh(target));
    link.source.sql(
        "CREATE TABLE shops (id INT PRIMARY KEY)",
        """
        CREATE TABLE orders (id INT PRIMARY KEY, shop INT, note VARCHAR(9) NOT NULL, code VARCHAR(9),
          size INT DEFAULT 1, rank_ INT DEFAULT 5, state VARCHAR(9) DEFAULT 'new',
          CONSTRAINT known CHECK (state IN ('new', 'paid')),
          CONSTRAINT of_shop FOREIGN KEY (shop) REFERENCES shops (id))""",
        "CREATE UNIQUE INDEX by_code ON orders (code)",
        "INSERT INTO shops VALUES (1), (2)",
        "INSERT INTO orders (id, shop, note, code) VALUES (1, 1, 'a', 'x')");
  }

  private static TestDb fresh(String engine) {
    return engine.equals("MYSQL") ? Engine.freshMySql() : Engine.valueOf(engine).fresh();
  }

  @AfterEach
  void close() {
    if (link != null) {
      link.close();
    }
  }

  /** Gives the warnings of a run that must succeed. */
  private String copy(String patterns) {
    Report report = link.run(STEP.formatted(patterns));
    report.throwFailure();
    assertThat(report.drift()).isEmpty();
    return String.join("\n", report.warnings());
  }

  @ParameterizedTest
  @ValueSource(strings = {"POSTGRES", "MARIADB", "MYSQL"})
  void redefinedColumnsAndKeysAreFollowed(String target) {
    start("POSTGRES", target);
    copy("");
    link.source.sql(
        "ALTER TABLE orders ALTER note DROP NOT NULL, ALTER note TYPE VARCHAR(20), ALTER code SET NOT NULL",
        "ALTER TABLE orders ALTER size SET DEFAULT 2, ALTER rank_ DROP DEFAULT",
        "ALTER TABLE orders DROP CONSTRAINT of_shop, ADD CONSTRAINT of_shop FOREIGN KEY (shop) REFERENCES shops ON DELETE CASCADE",
        "DROP INDEX by_code",
        "CREATE UNIQUE INDEX by_code ON orders (code, state)",
        "INSERT INTO orders (id, shop, code, state) VALUES (2, 2, 'x', 'paid')");

    assertThat(copy("").replaceAll("Left out:|the check known of orders", "")).isBlank();

    link.target.sql(
        "INSERT INTO orders (id, code) VALUES (3, 'y')", "DELETE FROM shops WHERE id = 1");
    assertThat(link.target.rows("SELECT id FROM orders WHERE size = 2 AND rank_ IS NULL"))
        .containsExactlyInAnyOrder("2", "3");
    assertThat(link.target.rows("SELECT count(*) FROM orders")).containsExactly("2");
    assertThatThrownBy(() -> link.target.sql("INSERT INTO orders (id, code) VALUES (4, NULL)"))
        .hasMessageContaining("null");
    assertThatThrownBy(() -> link.target.sql("INSERT INTO orders (id, code) VALUES (4, 'y')"))
        .hasMessageContaining("by_code");
  }

  @ParameterizedTest
  @ValueSource(strings = {"POSTGRES", "MARIADB", "MYSQL"})
  void aRedefinedCheckLetsTheNewRowsIn(String engine) {
    start(engine, engine);
    copy("");
    link.source.sql(
        "ALTER TABLE orders DROP CONSTRAINT known",
        "ALTER TABLE orders ADD CONSTRAINT known CHECK (state IN ('new', 'void'))",
        "UPDATE orders SET state = 'void'");

    assertThat(copy("")).isEmpty();

    assertThat(link.target.rows("SELECT state FROM orders")).containsExactly("void");
    assertThatThrownBy(() -> link.target.sql("UPDATE orders SET state = 'paid'"))
        .hasMessageContaining("known");
  }

  @Test
  void whatTheTargetCannotFollowIsListedInEachRun() {
    start("POSTGRES", "SQLITE");
    copy("");
    link.source.sql(
        "ALTER TABLE orders ALTER note DROP NOT NULL, ALTER size SET DEFAULT 2",
        "UPDATE orders SET note = NULL");
    for (int run = 0; run < 2; run++) {
      assertThat(copy("")).contains("the changed default of orders.size");
    }
    assertThat(link.target.rows("SELECT id FROM orders WHERE note IS NULL")).containsExactly("1");
  }

  @Test
  void whatTheTargetsOwnerChoseStays() {
    start("POSTGRES", "POSTGRES");
    link.target.sql(
        "CREATE TABLE orders (id INT PRIMARY KEY, size INT NOT NULL DEFAULT 7)",
        "CREATE INDEX own ON orders (size)");
    copy("");
    link.target.sql("ALTER TABLE orders ALTER rank_ SET DEFAULT 8");

    assertThat(copy("<Include>orders</Include><Exclude>orders.code</Exclude>") + copy(""))
        .doesNotContain("no longer");

    link.target.sql("INSERT INTO orders (id, note) VALUES (2, '')");
    assertThat(link.target.rows("SELECT size * 10 + rank_ FROM orders WHERE id = 2"))
        .containsExactly("78");
  }

  @Test
  void whatTheSourceDroppedIsNamedUntilItIsDroppedHere() {
    start("POSTGRES", "POSTGRES");
    copy("");
    link.source.sql(
        "DROP INDEX by_code", "ALTER TABLE orders DROP CONSTRAINT known, DROP CONSTRAINT of_shop");
    for (int run = 0; run < 2; run++) {
      assertThat(copy("")).contains("no longer has", "key by_code", "check known", "key of_shop");
    }
    link.target.sql(
        "DROP INDEX by_code", "ALTER TABLE orders DROP CONSTRAINT known, DROP CONSTRAINT of_shop");
    assertThat(copy("")).isEmpty();
  }

  @Test
  void sequencesOfNoColumnGoOnFromTheSourcesValues() {
    start("POSTGRES", "POSTGRES");
    link.source.sql(
        "CREATE SCHEMA app",
        "CREATE SEQUENCE app.ids INCREMENT 50",
        "CREATE SEQUENCE \"Codes\" INCREMENT -1",
        "SELECT setval('app.ids', 101), setval('\"Codes\"', -7)",
        "ALTER TABLE orders ALTER code SET DEFAULT 'C' || nextval('\"Codes\"')");
    assertThat(copy("")).isEmpty();
    link.target.sql("INSERT INTO orders (id, note) VALUES (2, '')");
    assertThat(link.target.rows("SELECT code FROM orders WHERE id = 2")).containsExactly("C-8");

    link.source.sql("SELECT nextval('app.ids')");
    assertThat(copy("")).isEmpty();
    assertThat(link.target.rows("SELECT nextval('app.ids') + nextval('\"Codes\"')"))
        .containsExactly("192");
  }

  @Test
  void theReportTellsTablesOfOneNameApart() {
    start("POSTGRES", "POSTGRES");
    link.source.sql("CREATE SCHEMA old", "CREATE TABLE old.orders (id INT PRIMARY KEY)");
    assertThat(link.run(STEP.formatted("")).steps())
        .extracting(Outcome::table)
        .containsExactlyInAnyOrder("shops", "orders", "old.orders");
  }

  @Test
  void aTableWithNoColumnStopsNoOther() {
    start("POSTGRES", "POSTGRES");
    link.source.sql("CREATE TABLE hollow ()");
    assertThat(
            copy(
                "<Table><Name>orders</Name><Field><Name>code</Name><Mask>Null</Mask></Field></Table>"))
        .contains("the columnless table hollow");
    assertThat(link.target.rows("SELECT id FROM orders")).containsExactly("1");
  }

  @Test
  void aDroppedColumnThatNeededAValueIsDriftAndKeepsNoRowOut() {
    start("POSTGRES", "POSTGRES");
    copy("");
    link.source.sql("ALTER TABLE orders DROP note", "INSERT INTO orders (id) VALUES (2)");
    assertThat(link.run(STEP.formatted("")).drift()).singleElement().asString().contains("note");
    assertThat(link.target.rows("SELECT coalesce(note, '-') FROM orders ORDER BY id"))
        .containsExactly("a", "-");
  }

  @Test
  void aDefaultDrawsOnlyFromASequenceThatTheSourceDescribes() {
    start("POSTGRES", "POSTGRES");
    link.both("CREATE SEQUENCE rds_private");
    link.source.sql("ALTER TABLE orders ALTER size SET DEFAULT 1 + nextval('rds_private')");
    assertThat(copy("")).contains("the default of orders.size");
  }

  @Test
  void aColumnThatIsComputedAnewIsDrift() {
    start("POSTGRES", "POSTGRES");
    String add = "ALTER TABLE orders ADD total INT GENERATED ALWAYS AS (size * %d) STORED";
    link.source.sql(add.formatted(2));
    copy("");
    link.source.sql("ALTER TABLE orders DROP total", add.formatted(3));
    for (int run = 0; run < 2; run++) {
      assertThat(link.run(STEP.formatted("")).drift())
          .singleElement()
          .asString()
          .contains("orders.total");
    }
    link.target.sql("ALTER TABLE orders DROP total");
    copy("");
    assertThat(link.target.rows("SELECT total FROM orders")).containsExactly("3");
  }
}
