package rds.track;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import rds.testing.Engine;
import rds.testing.TestDb;

class MySqlTrackingTest {
  @Test
  void tracksOnMySqlItself() {
    TestDb db = Engine.freshMySql().sql("CREATE TABLE t (id INT PRIMARY KEY)");
    assertThat(db.rows("SELECT version()").get(0)).doesNotContain("MariaDB");
    FollowSuite.tracking(db, all -> assertThat(all.track("t", List.of()).whole()).isTrue());
  }
}
