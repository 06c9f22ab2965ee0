package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.capture.triggers.Tracking.By;

/** PostgreSQL tables whose rows can change without a statement that names them. */
@ParameterizedClass
@EnumSource(
    value = TrackedSource.class,
    names = {"POSTGRES", "POSTGRES_LOG"})
class PartitionsTest extends SourceSuite {
  private static final String WHOLE = "<Name>t</Name><Key>id</Key><Track>t</Track>";

  @BeforeEach
  void fill() {
    link.target.sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
    link.source.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT) PARTITION BY RANGE (id)",
        "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (11, 'c'), (12, 'd')");
  }

  @Test
  void followsWritesToTheTableAndToItsPartitions() {
    track("t");
    follow(WHOLE);
    link.source.sql(
        "UPDATE t SET id = 15 WHERE id = 1",
        "INSERT INTO low VALUES (3, 'e')",
        "DELETE FROM high WHERE id = 11");
    assertThat(followed()).isEqualTo(2);
    assertEqualTables();
  }

  @Test
  void comparesWhenAPartitionComesOrGoesOrIsEmptied() {
    track("t");
    follow(WHOLE);
    link.source.sql("CREATE TABLE top (LIKE t)", "INSERT INTO top VALUES (21, 'f')");
    for (String change :
        List.of(
            "ALTER TABLE t ATTACH PARTITION top DEFAULT",
            "TRUNCATE low",
            "ALTER TABLE t DETACH PARTITION high")) {
      link.source.sql(change);
      compared();
      assertEqualTables();
    }
    link.source.sql("UPDATE top SET v = 'g'");
    assertThat(followed()).isEqualTo(1);
    link.source.sql("ALTER TABLE top DISABLE TRIGGER USER", "UPDATE top SET v = 'h'");
    assertThat(link.run(step).warnings()).hasSize(by() == By.LOG ? 0 : 1);
    assertEqualTables();
  }

  @Test
  void aTableThatBecomesAPartitionIsComparedUntilItIsTrackedAgain() {
    assumeTriggers();
    link.source.sql(
        "ALTER TABLE t RENAME TO parent",
        "CREATE TABLE t (LIKE parent INCLUDING ALL)",
        "INSERT INTO t VALUES (21, 'a')");
    track("t");
    follow(WHOLE);
    link.source.sql(
        "ALTER TABLE parent ATTACH PARTITION t DEFAULT", "INSERT INTO parent VALUES (22, 'b')");
    assertThat(link.run(step).warnings()).hasSize(1);
    assertEqualTables();
    track("t");
    compared();
    link.source.sql("INSERT INTO parent VALUES (23, 'c')");
    assertThat(followed()).isEqualTo(1);
  }

  @Test
  void aTableWithHeirsIsRefused() {
    link.source.sql(
        "CREATE TABLE elder (id INTEGER PRIMARY KEY)", "CREATE TABLE heir () INHERITS (elder)");
    assertThatThrownBy(() -> track("elder")).hasMessageContaining("inherit");
  }
}
