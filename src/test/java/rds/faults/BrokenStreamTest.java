package rds.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import rds.testing.EachEngine;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestSite;

class BrokenStreamTest {
  private static final String DELETE =
      "<DeleteMissing>true</DeleteMissing><MaxDelete>100%</MaxDelete>";

  @ParameterizedTest
  @EachEngine
  void aStreamThatClosesAfterRowTwoChangesNothing(Engine engine) {
    try (Link link = new Link(engine)) {
      link.target.sql(
          "CREATE TABLE t (Email VARCHAR(9), Name VARCHAR(9))",
          "INSERT INTO t VALUES ('c', 'old')");
      for (String end : List.of("", "</Rows></Response>", TestSite.streamEnd(3))) {
        String url = link.web.on("/f", TestSite.streamStart("a=Ada", "b=Bo") + end);
        assertThat(link.failure(Link.step(url, "t", "Email", DELETE)))
            .containsPattern("cut short|<End>");
        assertThat(link.target.rows("SELECT * FROM t")).containsExactly("c|old");
      }
    }
  }

  @ParameterizedTest
  @EachEngine
  void aQueryThatFailsAfterThe200ChangesNothing(Engine engine) {
    try (Link link = new Link(Engine.POSTGRES.fresh(), engine.fresh())) {
      link.target.sql("CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(40))");
      String url =
          link.serve(
              "q",
              "<SyncTable><SQL>SELECT g AS id, md5((g / (30000 - g) + g)::text) AS note FROM generate_series(1, 30000) g</SQL></SyncTable>");
      assertThat(link.failure(Link.step(url, "t", "id", "")))
          .startsWith("The source failed")
          .doesNotContain("md5");
      assertThat(link.target.rows("SELECT * FROM t")).isEmpty();
    }
  }
}
