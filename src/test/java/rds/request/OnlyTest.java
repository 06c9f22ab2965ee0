package rds.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import rds.merge.outcome.Outcome;
import rds.testing.EngineSuite;
import rds.testing.Link;

class OnlyTest extends EngineSuite {
  private static final String ONLY = "<Only>SELECT person FROM guests</Only>";

  @BeforeEach
  void fill() {
    link.both("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(9))");
    link.source.sql("INSERT INTO t VALUES (1, 'new'), (2, 'new'), (5, 'new'), (6, 'new')");
    link.target.sql(
        "INSERT INTO t VALUES (1, 'old'), (2, 'old'), (3, 'old'), (4, 'old')",
        "CREATE TABLE guests (person INTEGER)",
        "INSERT INTO guests VALUES (1), (1), (3), (5), (99), (NULL)");
  }

  private List<String> copy() {
    return link.target.rows("SELECT * FROM t ORDER BY id");
  }

  @Test
  void refreshesAndDeletesJustTheListedKeys() {
    Outcome outcome = link.sync(link.step("t", "id", DELETE + ONLY));
    assertThat(copy()).containsExactly("1|new", "2|old", "4|old", "5|new");
    assertThat(outcome.received()).isEqualTo(2);
  }

  @Test
  void seesWhatEarlierStepsWroteAndNarrowsAnyFeed() {
    String url =
        link.web.on(
            "/feed",
            "<all><row><id>2</id><v>fed</v></row><row><id>1</id><v>much too long</v></row></all>");
    link.sync(
        "<RunSQL><SQL>UPDATE guests SET person = 2 WHERE person = 1</SQL></RunSQL>"
            + Link.step(url, "t", "id", ONLY));
    assertThat(copy()).containsExactly("1|old", "2|fed", "3|old", "4|old");
  }

  @Test
  void aQueryOfTheWrongShapeIsRefused() {
    assertThat(link.failure(link.step("t", "id", "<Only>SELECT * FROM t</Only>")))
        .contains("just the columns of <Key>");
  }
}
