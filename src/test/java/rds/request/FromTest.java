package rds.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import rds.merge.outcome.Outcome;
import rds.testing.Engine;
import rds.testing.EngineSuite;

/** Steps that read one of the site's own databases. */
class FromTest extends EngineSuite {
  private static final String PEOPLE = "SELECT id, name FROM people ORDER BY id";

  private static String step(String table, String more) {
    return "<SyncTable><From>source</From><Name>%s</Name><Key>id</Key>%s</SyncTable>"
        .formatted(table, more);
  }

  @BeforeEach
  void fill() {
    link.source
        .sql("CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(20))")
        .insert("people", numbered(0, 200, i -> "Zoë " + i));
  }

  @Test
  void readsTheTableOfItsNameAndThenOnlyTheRowsThatDiffer() {
    String step = step("people", CREATE + DELETE);
    assertThat(link.sync(step).inserted()).isEqualTo(200);
    assertThat(link.sync(step).received()).isZero();

    link.source.sql(
        "UPDATE people SET name = NULL WHERE id = 1",
        "DELETE FROM people WHERE id = 2",
        "INSERT INTO people VALUES (500, 'Ann')");
    Outcome changed = link.sync(step);

    assertThat(counts(changed)).containsExactly(1L, 1L, 1L, 0L, 0L);
    assertThat(changed.received()).isEqualTo(2);
    assertThat(link.target.rows(PEOPLE)).isEqualTo(link.source.rows(PEOPLE));
    assertThat(link.answers).isEmpty();
  }

  @Test
  void stepsWithQueriesOfTheirOwnFillOneTable() {
    link.target.sql("CREATE TABLE few (id INT PRIMARY KEY, label VARCHAR(20))");
    String fields = fields("id") + "<Field><Name>label</Name><Alias>name</Alias></Field>";
    link.sync(
        step("few", "<SQL>SELECT name, id FROM people WHERE id = 3</SQL>" + fields)
            + step("few", "<SQL>SELECT * FROM people WHERE id = 4</SQL>" + fields));

    assertThat(link.target.rows("SELECT * FROM few ORDER BY id"))
        .containsExactly("3|Zoë 3", "4|Zoë 4");
  }

  @Test
  void readsAgainFromTheSameSnapshotWhenTheTargetRefusesARow() {
    link.target.sql("CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR(20) NOT NULL)");
    link.source.sql("UPDATE people SET name = NULL WHERE id = 1");

    assertThat(counts(link.sync(step("people", SKIP)))).containsExactly(199L, 0L, 0L, 0L, 1L);
  }

  @Test
  void fillsATableFromAQueryOnItsOwnDatabase() {
    link.target.sql(
        "CREATE TABLE a (id INT PRIMARY KEY)",
        "CREATE TABLE b (id INT PRIMARY KEY)",
        "INSERT INTO a VALUES (7)");
    link.sync(step("b", "<SQL>SELECT id FROM a</SQL>").replace(">source<", ">default<"));

    assertThat(link.target.rows("SELECT id FROM b")).containsExactly("7");
  }

  @Test
  void aFailedQueryNamesItsSource() {
    assertThat(link.failure(step("t", CREATE + "<SQL>SELECT nothing FROM people</SQL>")))
        .startsWith("Reading t from source failed: ");
  }

  @Test
  void bytesThatAreNoTextAreABadRow() {
    assumeTrue(engine == Engine.SQLITE);
    link.source.sql("UPDATE people SET name = CAST(x'41ff' AS TEXT) WHERE id = 1");

    assertThat(link.failure(step("people", CREATE))).contains("is not UTF-8 text at the source");
  }
}
