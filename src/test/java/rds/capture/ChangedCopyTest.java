package rds.capture;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.testing.Engine;
import rds.testing.Link;

/** What happens to a copy that follows changes, and that the source's log cannot know of. */
@ParameterizedClass
@EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
class ChangedCopyTest extends FollowSuite {
  @Parameter Engine engine;

  @Override
  Engine engine() {
    return engine;
  }

  @BeforeEach
  void fill() {
    link.both("CREATE TABLE p (id INTEGER PRIMARY KEY)", "INSERT INTO p VALUES (1), (2)");
    link.source.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER)",
        "INSERT INTO t VALUES (1, 1), (2, 2)");
    link.target.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v INTEGER, FOREIGN KEY (v) REFERENCES p (id) ON DELETE CASCADE)");
    track("t");
    follow(WHOLE);
  }

  @Test
  void aTableThatWasRestoredAloneIsCompared() {
    assumeTrue(engine != Engine.MARIADB, "it dates a table only to the second");
    link.target.sql("CREATE TABLE saved AS SELECT * FROM t");
    link.source.sql("UPDATE t SET v = 2");
    link.sync(step);
    link.target.sql("DROP TABLE t", "ALTER TABLE saved RENAME TO t");
    link.sync(step);
    assertEqualTables();
  }

  @Test
  void rowsThatAnotherTasksCascadeTookComeBack() {
    String parents =
        Link.step(link.serve("p", "<SyncTable><Name>p</Name></SyncTable>"), "p", "id", DELETE);
    link.source.sql("DELETE FROM p WHERE id = 1");
    link.sync(parents);
    link.source.sql("INSERT INTO p VALUES (1)");
    link.sync(parents);
    link.sync(step);
    assertEqualTables();
  }
}
