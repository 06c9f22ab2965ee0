package rds.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static rds.testing.Link.step;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import rds.capture.triggers.Tracking;
import rds.database.Session;
import rds.request.Report.Status;
import rds.request.RunOptions.Mode;
import rds.testing.Engine;
import rds.testing.EngineSuite;
import rds.testing.Link;
import rds.testing.TestDb;

/** A column that was copied, and that the source no longer sends, is never left to go stale. */
class DriftTest extends EngineSuite {
  private static final RunOptions VERIFY = new RunOptions(Mode.VERIFY, null, false);

  @BeforeEach
  void fill() {
    link.source.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, phone VARCHAR(9), city VARCHAR(9))",
        "INSERT INTO t VALUES (1, 'old', 'Bern')");
    link.target.sql(
        "CREATE TABLE t (id INT PRIMARY KEY, phone VARCHAR(9), city VARCHAR(9), own VARCHAR(9))");
  }

  @Test
  void runsArePartialUntilTheColumnIsExcludedOrDropped() {
    String step = link.step("t", "id", "");
    assertThat(link.run(step).status()).isEqualTo(Status.OK);
    link.source.sql("ALTER TABLE t DROP COLUMN phone", "UPDATE t SET city = 'Chur'");

    for (RunOptions options : List.of(VERIFY, RunOptions.APPLY, RunOptions.APPLY)) {
      Report report = link.run(step, options);
      assertThat(report.status()).isEqualTo(Status.PARTIAL);
      assertThat(report.drift()).singleElement().asString().containsIgnoringCase("t.phone");
    }
    assertThat(link.target.rows("SELECT phone, city FROM t")).containsExactly("old|Chur");

    assertThat(link.run(link.step("t", "id", "<Exclude>phone</Exclude>")).status())
        .isEqualTo(Status.OK);
    assertThat(link.run(step).status()).isEqualTo(Status.PARTIAL);
    link.target.sql("ALTER TABLE t DROP COLUMN phone");
    assertThat(link.run(step).status()).isEqualTo(Status.OK);
    link.target.sql("ALTER TABLE t ADD phone VARCHAR(9)");
    assertThat(link.run(step).status()).isEqualTo(Status.OK);
  }

  @Test
  void aRestoreOfAnOlderBackupForgetsNoColumn() {
    String step = link.step("t", "id", "");
    link.sync(step);
    link.target.sql("DROP TABLE rds_columns");
    link.source.sql("ALTER TABLE t DROP COLUMN phone");
    assertThat(link.run(step).drift()).hasSize(1);
  }

  @Test
  void excludedColumnsAreNeitherAskedForNorCreated() {
    String more = CREATE + "<Exclude>PH*, cty</Exclude>";
    Report report = link.run(step(link.serve("t"), "copy", "id", more));

    assertThat(link.target.rows("SELECT * FROM copy")).containsExactly("1|Bern");
    assertThat(link.web.last().body()).doesNotContainIgnoringCase("phone");
    assertThat(report.warnings()).singleElement().asString().contains("\"cty\"");
    assertThatThrownBy(() -> link.run(link.step("t", "id", "<Exclude>i*</Exclude>")))
        .hasMessageContaining("cannot leave out a column of the <Key>");
  }

  @Test
  void aRunThatFollowsChangesStillTells() {
    assumeTrue(engine == Engine.SQLITE);
    try (Session session = link.source.database().session()) {
      new Tracking(session).track("t", List.of());
    }
    String served = "<SyncTable><Name>t</Name><Key>id</Key><Track>t</Track></SyncTable>";
    String step = step(link.serve("t", served), "t", "id", "");
    link.sync(step);
    link.sync(step);
    link.source.sql("ALTER TABLE t RENAME phone TO mobile");
    link.sync(step);
    link.sync(step);

    assertThat(link.run(step).drift()).hasSize(1);
    assertThat(link.web.last().body()).contains("since=");
  }

  @Test
  void aPushTellsItsSender() {
    assumeTrue(engine == Engine.SQLITE);
    link.account = "branch";
    String url = link.serve("in", "<ReceiveTable><Name>t</Name><Key>id</Key></ReceiveTable>");
    String send = "<SendTable><URL>" + url + "</URL><Name>t</Name></SendTable>";
    assertThat(link.run(send).status()).isEqualTo(Status.OK);
    link.target.sql("ALTER TABLE t DROP COLUMN city");

    assertThat(link.run(send).drift()).singleElement().asString().contains("t.city");
  }

  @Test
  void aLoginThatMayCreateNoTableNoticesToo() {
    assumeTrue(engine == Engine.POSTGRES);
    link.target.sql("CREATE USER drifter", "GRANT ALL ON t TO drifter");
    TestDb limited = new TestDb(engine, link.target.url().replace("user=postgres", "user=drifter"));
    try (Link other = new Link(link.source, limited)) {
      String step = other.step("t", "id", "");
      assertThat(other.run(step).warnings()).isEmpty();
      // Another login's run leaves a table that this one may not read.
      link.sync(link.step("t", "id", ""));
      link.source.sql("ALTER TABLE t DROP COLUMN phone");
      assertThat(other.run(step).drift()).hasSize(1);
    }
  }
}
