package rds.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rds.capture.triggers.Tracking;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.testing.Engine;
import rds.testing.Link;

class MaxSkipTest {
  private static final String SKIP = "<BadRows>Skip</BadRows>";

  private final Link link = new Link(Engine.SQLITE);

  @AfterEach
  void close() {
    link.close();
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, , true",
    "1, 2, , false",
    "10, 11, , false",
    "11, 109, , true",
    "11, 110, , false",
    "1, 500, , false",
    "1, 500, 0, true",
    "30, 100, 30, false",
    "31, 100, 30%, true",
    "5, 5, 100%, false"
  })
  void theFirstLoadAndTheComparisonAfterItAgree(int bad, int rows, String limit, boolean trouble) {
    fill(rows, bad);
    String step =
        link.step("t", "id", SKIP + (limit == null ? "" : "<MaxSkip>" + limit + "</MaxSkip>"));
    for (Outcome run : List.of(link.sync(step), link.sync(step))) {
      assertThat(run.skipped()).isEqualTo(bad);
      assertThat(run.troubles())
          .hasSize(trouble ? 1 : 0)
          .allMatch(it -> it.contains(bad + " of " + rows));
    }
  }

  @Test
  void aFollowedStepStaysInTroubleUntilItsRowsAreMended() {
    fill(100, 20);
    try (Session session = link.source.database().session()) {
      new Tracking(session).track("t", List.of());
    }
    String step =
        Link.step(
            link.serve("t", "<SyncTable><Name>t</Name><Key>id</Key><Track>t</Track></SyncTable>"),
            "t",
            "id",
            SKIP);
    assertThat(link.sync(step).troubles()).hasSize(1);
    assertThat(link.sync(step).troubles()).hasSize(1);
    link.source.sql("UPDATE t SET v = 'ok'");
    assertThat(link.sync(step).troubles()).isEmpty();

    link.source.sql("UPDATE t SET v = 'too long' WHERE id = 7");
    Outcome oneChange = link.sync(step);
    assertThat(List.of(oneChange.received(), oneChange.skipped())).containsOnly(1L);
    assertThat(oneChange.troubles()).isEmpty();
    assertThat(link.sync(step).skipped()).as("the row is still missing").isOne();
    link.source.sql("UPDATE t SET v = 'new' WHERE id = 7");
    assertThat(link.sync(step).updated()).isOne();
    assertThat(link.sync(step).received()).isZero();
  }

  @Test
  void aFailedRunCountsTheBadRowsThatItNames() {
    fill(40, 22);
    Report report = link.run(link.step("t", "id", ""));
    assertThat(report.failure()).hasMessageStartingWith("22 bad rows");
    assertThat(report.steps().get(0).skipped()).isEqualTo(22);
  }

  private void fill(int rows, int bad) {
    link.target.sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(3))");
    link.source
        .sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)")
        .insert(
            "t",
            IntStream.range(0, rows)
                .mapToObj(i -> new Object[] {i, i < bad ? "too long" : "ok"})
                .toList());
  }
}
