package rds.request;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static rds.testing.Link.step;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xmlunit.assertj3.XmlAssert;
import rds.merge.outcome.Outcome;
import rds.request.RunOptions.Mode;
import rds.testing.EngineSuite;

/** A run costs what changed. */
class ComparisonTest extends EngineSuite {
  private static final int SMALL = 3000;

  @BeforeEach
  void fill() {
    link.both("CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(40))");
    Random random = new Random(1);
    link.source.insert(
        "t", numbered(0, 2000, i -> new UUID(random.nextLong(), random.nextLong()).toString()));
    link.sync(link.step("t", "id", ""));
  }

  @Test
  void sendsOnlyTheDifferences() {
    String step = link.step("t", "id", DELETE);
    Report quiet = link.run(step);
    assertThat(quiet.steps().get(0).received()).isZero();
    assertThat(quiet.bytes()).isLessThan(SMALL);

    link.source.sql(
        "UPDATE t SET name = 'x' WHERE id < 50",
        "DELETE FROM t WHERE id = 60",
        "INSERT INTO t VALUES (-4, '')");
    link.target.sql("UPDATE t SET name = 'edited' WHERE id = 70", "DELETE FROM t WHERE id = 80");
    Outcome outcome = link.sync(step);
    assertThat(outcome.received()).isEqualTo(53);
    assertThat(counts(outcome)).containsExactly(2L, 51L, 1L, 0L, 0L);
    assertThat(link.target.rows("SELECT * FROM t ORDER BY id"))
        .isEqualTo(link.source.rows("SELECT * FROM t ORDER BY id"));
    link.web.seen.stream()
        .filter(seen -> seen.method().equals("POST"))
        .forEach(
            post ->
                XmlAssert.assertThat(post.body())
                    .isValidAgainst(Path.of("task-schemas/stream.xsd")));
  }

  @Test
  void fetchesEverythingWhenMostRowsChanged() {
    link.source.sql("UPDATE t SET name = 'x' WHERE id < 1900");
    assertThat(link.sync(link.step("t", "id", "")))
        .extracting(Outcome::received, Outcome::updated)
        .containsExactly(2000L, 1900L);
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 5000})
  void localOnlyRowsCostOnlyOnce(int count) {
    link.target.insert("t", numbered(10_000, 10_000 + count, i -> "local"));
    String step = link.step("t", "id", "");
    link.sync(step);
    assertThat(link.run(step).bytes()).isLessThan(SMALL);

    link.source.sql("INSERT INTO t VALUES (10000, 'theirs now'), (10001, 'local')");
    assertThat(link.sync(step))
        .extracting(Outcome::received, Outcome::updated)
        .containsExactly(2L, 1L);
    assertThat(link.run(step))
        .satisfies(
            report -> assertThat(report.bytes()).isLessThan(SMALL),
            report -> assertThat(report.steps().get(0).received()).isZero());
  }

  @Test
  void aCascadeThatHadToGoFirstLosesNoUnchangedRow() {
    String child =
        "CREATE TABLE %s (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES %s (id) ON DELETE CASCADE)";
    link.both(
        "CREATE TABLE a (id INT PRIMARY KEY, code INT UNIQUE)",
        child.formatted("b", "a"),
        child.formatted("c", "b"));
    List<String> tables = List.of("a", "b", "c");
    tables.forEach(table -> link.source.insert(table, numbered(0, 100, i -> i)));
    String url =
        link.serve(
            "t",
            tables.stream()
                .map("<SyncTable><Name>%s</Name><RowAlias>%1$s</RowAlias></SyncTable>"::formatted)
                .collect(joining()));
    String steps =
        tables.stream()
            .map(table -> step(url, table, "id", DELETE + "<RowAlias>" + table + "</RowAlias>"))
            .collect(joining());
    link.sync(steps);

    link.source.sql(
        "INSERT INTO a VALUES (500, NULL)",
        "UPDATE b SET up = 500 WHERE up = 5",
        "DELETE FROM a WHERE id = 5",
        "UPDATE a SET code = 5 WHERE id = 500");
    link.sync(steps);
    for (String table : tables) {
      assertThat(link.target.rows("SELECT * FROM " + table + " ORDER BY id"))
          .isEqualTo(link.source.rows("SELECT * FROM " + table + " ORDER BY id"));
    }
  }

  @Test
  void onlyMappedFieldsCrossTheWire() {
    link.target.sql("CREATE TABLE ids (id INT)");
    assertThat(link.run(step(link.serve("t"), "ids", "id", "")).bytes())
        .as("random names take 32,000 bytes")
        .isLessThan(16_000);
  }

  @Test
  void verifyListsDifferencesAndWritesNothing() {
    link.target.sql(
        "UPDATE t SET name = 'edited' WHERE id = 7",
        "DELETE FROM t WHERE id = 8",
        "INSERT INTO t VALUES (-1, 'extra')");
    List<String> before = link.target.rows("SELECT * FROM t ORDER BY id");
    String steps = "<RunSQL><SQL>DELETE FROM t</SQL></RunSQL>" + link.step("t", "id", "");
    Outcome outcome = link.run(steps, new RunOptions(Mode.VERIFY, null, false)).steps().get(0);

    assertThat(counts(outcome)).containsExactly(1L, 1L, 1L, 0L, 0L);
    assertThat(outcome.rows())
        .extracting(note -> note.key().toLowerCase(Locale.ROOT))
        .containsExactly("id=8", "id=7", "id=-1");
    assertThat(outcome.rows().get(1).detail()).startsWithIgnoringCase("name=\"edited\" -> ");
    assertThat(link.target.rows("SELECT * FROM t ORDER BY id")).isEqualTo(before);
  }
}
