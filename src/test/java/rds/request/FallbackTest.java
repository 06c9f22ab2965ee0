package rds.request;

import static org.assertj.core.api.Assertions.assertThat;
import static rds.testing.Link.step;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import rds.capture.triggers.Tracking;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.protocol.TaskDescription;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.Web;

/** A step that needs more rows than it asked for gets them, and no other source is asked again. */
@ParameterizedClass
@EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
class FallbackTest {
  private static final String DELETE = "<DeleteMissing>true</DeleteMissing>";

  @Parameter Engine engine;
  private Link link;
  private String queue;

  @BeforeEach
  void fill() {
    link = new Link(Engine.SQLITE.fresh(), engine.fresh());
    link.source.sql("CREATE TABLE q (id INT PRIMARY KEY, sent INT)", "INSERT INTO q VALUES (1, 0)");
    link.target.sql("CREATE TABLE q (id INT PRIMARY KEY)");
    link.both("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9))");
    link.source.insert("t", IntStream.range(0, 900).mapToObj(i -> new Object[] {i, "v"}).toList());
    queue =
        step(
            link.serve(
                "q",
                "<SyncTable><SQL>SELECT id FROM q WHERE sent = 0</SQL></SyncTable>"
                    + "<RunSQL><SQL>UPDATE q SET sent = 1</SQL></RunSQL>"),
            "q",
            "id",
            "");
  }

  @AfterEach
  void close() {
    if (link != null) {
      link.close();
    }
  }

  @Test
  void aQueueIsFetchedOnceThoughAnotherSourceHasForgottenItsChanges() {
    String steps = queue + tracked();
    link.sync(steps);
    link.sync(steps);
    try (Session session = link.source.database().session()) {
      new Tracking(session).untrack("t");
    }
    link.source.sql("INSERT INTO q VALUES (2, 0)", "UPDATE t SET v = 'w' WHERE id = 7");

    assertThat(received(steps)).containsExactly(1L, 1L);
    assertThat(fetchesOfTheQueue()).isOne();
    assertThat(link.target.rows("SELECT id FROM q ORDER BY id")).containsExactly("1", "2");
  }

  @Test
  void aQueueIsFetchedOnceThoughAComparisonIsDue() {
    String steps = queue + tracked();
    link.sync(steps);
    link.sync(steps);
    link.target.sql("UPDATE rds_positions SET compared = 0", "DELETE FROM t WHERE id = 7");
    link.source.sql("INSERT INTO q VALUES (2, 0)");

    assertThat(received(steps)).containsExactly(1L, 1L);
    assertThat(fetchesOfTheQueue()).isOne();
  }

  @Test
  void aQueueIsReadAgainFromItsDownloadAfterARollback() {
    // The copy takes 'K0' for the source's 'k0', which only a merge of all rows can settle.
    String text = engine.pick("citext", "VARCHAR(9)", "TEXT COLLATE NOCASE", "");
    if (engine == Engine.POSTGRES) {
      link.target.sql("CREATE EXTENSION citext");
    }
    link.target.sql("CREATE TABLE k (id %s PRIMARY KEY, v VARCHAR(9))".formatted(text));
    String keyed = "<SyncTable><SQL>SELECT 'k' || id AS id, v FROM t</SQL></SyncTable>";
    String steps = queue + step(link.serve("k", keyed), "k", "id", DELETE);
    link.sync(steps);
    link.target.sql("UPDATE k SET id = 'K0', v = 'edited' WHERE id = 'k0'");
    link.source.sql("INSERT INTO q VALUES (2, 0)");

    assertThat(received(steps)).containsExactly(1L, 900L);
    assertThat(fetchesOfTheQueue()).isOne();
    assertThat(link.target.rows("SELECT id FROM q ORDER BY id")).containsExactly("1", "2");
    assertThat(link.target.rows("SELECT v FROM k WHERE id = 'k0'")).containsExactly("v");
  }

  @Test
  void aGapInOneTableOfATaskMakesOnlyThatTableCompare() {
    link.both("CREATE TABLE u (id INT PRIMARY KEY, v VARCHAR(9))");
    link.source.sql("INSERT INTO u SELECT * FROM t");
    try (Session session = link.source.database().session()) {
      new Tracking(session).track("t", List.of());
      new Tracking(session).track("u", List.of());
    }
    String served =
        "<SyncTable><Name>%s</Name><RowAlias>%1$s</RowAlias><Key>id</Key><Track>%1$s</Track></SyncTable>";
    String url = link.serve("both", served.formatted("t") + served.formatted("u"));
    String steps =
        step(url, "t", "id", "<RowAlias>t</RowAlias>")
            + step(url, "u", "id", "<RowAlias>u</RowAlias>");
    link.sync(steps);
    link.sync(steps);
    link.target.sql(
        "UPDATE rds_positions SET reached = 'lost' WHERE target LIKE '%u_'",
        "DELETE FROM t WHERE id = 7", "DELETE FROM u WHERE id = 7");

    // Only a comparison sees a local edit.
    assertThat(received(steps)).containsExactly(0L, 1L);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000})
  void aRequestThatAProxyFindsTooLargeGivesWayToOneThatFits(int limit) {
    String site = link.serve("t");
    String step =
        step(link.web.on("/proxy", call -> forward(call, site, limit)), "t", "id", DELETE);
    link.sync(step);
    link.source.sql("UPDATE t SET v = 'w' WHERE id < 300", "DELETE FROM t WHERE id = 500");

    assertThat(link.sync(step))
        .extracting(Outcome::received, Outcome::updated, Outcome::deleted)
        .containsExactly(899L, 300L, 1L);
  }

  private String tracked() {
    try (Session session = link.source.database().session()) {
      new Tracking(session).track("t", List.of());
    }
    String served = "<SyncTable><Name>t</Name><Key>id</Key><Track>t</Track></SyncTable>";
    return step(link.serve("t", served), "t", "id", "");
  }

  private List<Long> received(String steps) {
    link.web.seen.clear();
    Report report = link.run(steps);
    assertThat(report.failure()).isNull();
    return report.steps().stream().map(Outcome::received).toList();
  }

  private long fetchesOfTheQueue() {
    return link.web.seen.stream()
        .filter(seen -> seen.target().startsWith("/q") && seen.body().contains("<Request"))
        .count();
  }

  private static void forward(HttpExchange call, String site, int limit) throws IOException {
    byte[] body = call.getRequestBody().readAllBytes();
    if (body.length > limit) {
      Web.reply(413, "").handle(call);
      return;
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(site))
            .version(HttpClient.Version.HTTP_1_1)
            .method(call.getRequestMethod(), BodyPublishers.ofByteArray(body));
    if (call.getRequestHeaders().containsKey(TaskDescription.HEADER)) {
      request.header(TaskDescription.HEADER, "1");
    }
    HttpResponse<byte[]> reply =
        HttpClient.newHttpClient().sendAsync(request.build(), BodyHandlers.ofByteArray()).join();
    Web.reply(reply.statusCode(), reply.body()).handle(call);
  }
}
