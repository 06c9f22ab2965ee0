package rds.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.testing.TestSite;
import rds.testing.Visitor;
import rds.testing.Web;

/**
 * The command, the health check, the metric, the webhook and the Overview agree on what is trouble.
 */
class HealthTest {
  private final Web web = new Web();
  private TestSite site;
  private String[] admin;
  private Visitor visitor;

  @BeforeEach
  void serve(@TempDir Path folder) {
    site = new TestSite(folder);
    admin = TestSite.bearer(site.ok("account", "add", "root", "--admin"));
    site.ok("setting", "set", "webhook", web.on("/hook", ""));
    site.database()
        .sql(
            "CREATE TABLE source (id INTEGER PRIMARY KEY, v TEXT)",
            "CREATE TABLE copy (id INTEGER PRIMARY KEY, v VARCHAR(3))")
        .insert("source", IntStream.range(0, 40).mapToObj(i -> new Object[] {i, "ok"}).toList());
    site.response("Source", "<Task><SyncTable><Name>source</Name></SyncTable></Task>", "anonymous");
    visitor = Visitor.admin(site.serve(), "ada");
    site.request(
        "Copy",
        "<Task><SyncTable><URL>%s</URL><Name>copy</Name><Key>id</Key><BadRows>Skip</BadRows></SyncTable></Task>"
            .formatted(site.url("/RDSResponder?task=Source")));
    site.ok("run", "Copy");
  }

  @AfterEach
  void close() {
    site.close();
    web.close();
  }

  @Test
  void aResponseTaskWhoseLastFetchFailedThroughNoFaultOfItsCaller() {
    assertThat(site.get("/RDSResponder?task=Source&pagesize=many").statusCode()).isEqualTo(400);
    assertThat(site.rds("status").status()).isZero();

    site.database().sql("ALTER TABLE source RENAME TO gone");
    assertThat(site.get("/RDSResponder?task=Source").statusCode()).isEqualTo(500);
    assertTrouble("Source", "source");

    site.database().sql("ALTER TABLE gone RENAME TO source");
    assertThat(site.ok("run", "Copy")).as("a comparison").contains("0 received");
    assertRecovered("Source");
  }

  @Test
  void drift() {
    site.database().sql("ALTER TABLE source DROP v");
    assertThat(site.rds("run", "Copy").status()).isEqualTo(3);
    assertTrouble("Copy", "no longer sends");

    site.database().sql("ALTER TABLE copy DROP v");
    site.ok("run", "Copy");
    assertRecovered("Copy");
  }

  @Test
  void tooManySkippedRows() {
    site.database().sql("UPDATE source SET v = 'too long' WHERE id = 0");
    assertThat(site.rds("run", "Copy").status()).isEqualTo(3);
    assertAll("Copy", 0, 200);

    site.database().sql("UPDATE source SET v = 'too long' WHERE id < 11");
    assertThat(site.rds("run", "Copy").status()).isEqualTo(3);
    assertTrouble("Copy", "skipped 11 of 40 rows for copy");

    site.database().sql("UPDATE source SET v = 'ok'");
    site.ok("run", "Copy");
    assertRecovered("Copy");
  }

  @Test
  void duplicatesAreNamedButAreNoTrouble() {
    site.request(
        "Twice", TestSite.members(web.on("/twice", TestSite.stream("a@x=Ada", "a@x=Ida")), ""));
    assertThat(List.of(site.ok("run", "Twice"), site.ok("verify", "Twice")))
        .allMatch(text -> text.contains("The source sent 1 duplicate for ccMembers."));
    site.ok("status");
  }

  private void assertTrouble(String task, String words) {
    await().untilAsserted(() -> assertAll(task, 1, 503, "failing"));
    assertThat(
            List.of(
                site.rds("status").out(),
                site.get("/health/tasks", admin).body(),
                web.last().body()))
        .allSatisfy(text -> assertThat(text).contains(task, words));
  }

  private void assertRecovered(String task) {
    await().untilAsserted(() -> assertAll(task, 0, 200, "failing", "recovered"));
  }

  private void assertAll(String task, int troubled, int status, String... events) {
    assertThat(web.seen)
        .extracting(seen -> seen.body().replaceFirst("\\{\"event\":\"(\\w+)\".*", "$1"))
        .containsExactly(events);
    assertThat(site.rds("status").status()).isEqualTo(troubled);
    assertThat(site.get("/health/tasks").statusCode()).isEqualTo(status);
    assertThat(visitor.page("").contains("1 task needs attention")).isEqualTo(troubled == 1);
    assertThat(site.get("/metrics", admin).body())
        .contains("rds_task_troubled{task=\"" + task + "\"} " + troubled);
  }
}
