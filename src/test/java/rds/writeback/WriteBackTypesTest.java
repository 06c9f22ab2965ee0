package rds.writeback;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import rds.testing.Engine;
import rds.testing.Link;

class WriteBackTypesTest {
  @Test
  void postgresTakesValuesAndNullsOfTypesThatTravelAsText() {
    try (Link link = new Link(Engine.POSTGRES)) {
      link.account = "north";
      link.both(
          "CREATE TYPE mood AS ENUM ('glad')",
          "CREATE TABLE t (id SERIAL PRIMARY KEY, u UUID, j JSONB, m mood, a INT[], i INET)");
      link.target.sql(
          "ALTER TABLE t ADD hq INT",
          "INSERT INTO t (u, j, m, a, i) VALUES (gen_random_uuid(), '[1]', 'glad', '{2}', '10.0.0.1'),"
              + " (NULL, NULL, NULL, NULL, NULL)");
      String url =
          link.serve(
              "t",
              "<SyncTable><Name>t</Name><Key>id</Key><AllowInsert>t</AllowInsert></SyncTable>");
      String fields = "ujmai".replaceAll("\\w", "<Field><Name>$0</Name></Field>");
      String more = "<WriteBack>Insert</WriteBack><Field><Name>hq</Name><Alias>id</Alias></Field>";

      assertThat(link.sync(Link.step(url, "t", "hq", more + fields)).sent()).isEqualTo(2);
      String all = "SELECT u, j, m, a, i FROM t ORDER BY id";
      assertThat(link.source.rows(all)).isEqualTo(link.target.rows(all));
    }
  }
}
