package rds.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.site.tasks.Document;
import rds.site.tasks.Documents;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.StoreKind;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** A site serves no more than was granted, and changes its rows only for a fetch. */
class ServingTest {
  private static final String QUEUE =
      "<Task><SyncTable><SQL>SELECT id FROM q</SQL></SyncTable><RunSQL><SQL>DELETE FROM q</SQL></RunSQL></Task>";
  private static final String[] ROWS = {
    "CREATE TABLE q (id INT PRIMARY KEY)", "INSERT INTO q VALUES (1), (2)"
  };
  private static final String TASK = "/RDSResponder?task=q";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(StoreKind.class)
  void aQueueOutlastsAFailedRunAndARestart(StoreKind kind) {
    try (TestSite site = kind.site(folder);
        Link link = new Link(Engine.SQLITE)) {
      site.database().sql(ROWS);
      site.response("q", QUEUE, "anonymous");
      link.target.sql("CREATE TABLE q (id INT PRIMARY KEY CHECK (id > 1))");
      link.failure(Link.step(site.serve().url(TASK), "q", "id", ""));
      assertThat(site.column("SELECT id FROM q")).isEmpty();

      site.close();
      link.target.sql("DROP TABLE q", ROWS[0]);
      String step = Link.step(site.serve().url(TASK), "q", "id", "");
      assertThat(link.sync(step).inserted()).isEqualTo(2);
      assertThat(link.sync(step).received()).isZero();
    }
  }

  @Test
  void neitherHeadNorAnExportTakesAQueuesRows() {
    try (TestSite site = new TestSite(folder.resolve("site"))) {
      site.database().sql(ROWS);
      site.response("q", QUEUE, "anonymous");
      site.response("broken", QUEUE.replace("SELECT id", "SELECT nothing"), "anonymous");
      HttpResponse<String> head = TestSite.send("HEAD", site.serve().url(TASK));
      assertThat(head.statusCode()).isEqualTo(200);
      assertThat(head.headers().firstValue("Content-Type"))
          .get()
          .asString()
          .contains("application/xml");
      assertThat(head.headers().firstValue("Content-Length")).isEmpty();
      assertThat(TestSite.send("HEAD", site.url("/RDSResponder?task=broken")).statusCode())
          .isEqualTo(500);
      assertThat(TestSite.send("HEAD", site.url("/RDSResponder?task=closed")).statusCode())
          .isEqualTo(401);

      String file = folder.resolve("q.xml").toString();
      assertThat(site.ok("export", "q", file)).contains("2 rows");
      assertThat(site.column("SELECT id FROM q")).hasSize(2);
      assertThat(site.ok("export", "q", file, "--commit")).contains("2 rows");
      assertThat(site.column("SELECT id FROM q")).isEmpty();
      assertThat(site.get(TASK).body()).contains("rows=\"0\"");
    }
  }

  @Test
  void aContentThatATaskSendsKeepsItsName() {
    String content =
        "<Content><Name>staff</Name><Table>staff</Table><Field><Name>name</Name></Field></Content>";
    try (TestSite site = new TestSite(folder)) {
      site.database()
          .sql("CREATE TABLE staff (name TEXT, pay INT)", "INSERT INTO staff VALUES ('Ann', 4711)");
      site.okPiped(content, "content", "add", "Personnel", "-");
      site.response("s", "<Task><SyncContent><Name>Staff</Name></SyncContent></Task>", "anonymous");

      assertThat(site.rds("content", "remove", "Personnel").err()).contains("sent by: s.");
      assertThat(
              site.piped(
                      content.replace("<Name>staff", "<Name>crew"),
                      "content",
                      "add",
                      "Personnel",
                      "-")
                  .status())
          .isNotZero();
      Documents documents = site.site().documents();
      Document stored = documents.named(Document.Kind.CONTENT, "Personnel");
      assertThatThrownBy(
              () ->
                  documents.save(
                      Document.Kind.CONTENT,
                      stored,
                      new Documents.Edit("crew", content.replace("<Name>staff", "<Name>crew")),
                      "test"))
          .hasMessageContaining("sent by: s.");
      assertThat(site.serve().get("/RDSResponder?task=s").body())
          .contains("Ann")
          .doesNotContain("4711");

      site.ok("task", "remove", "--response", "s");
      site.ok("content", "remove", "Personnel");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  void revokeFindsATableWithOrWithoutItsSchema(Engine engine) {
    TestDb db = engine.fresh().sql(ROWS);
    String schema =
        db.rows(engine.pick("SELECT 'public'", "SELECT database()", "SELECT 'main'", "")).get(0);
    try (TestSite site = new TestSite(folder, db)) {
      site.ok("database", "add", "default", db.url());
      for (String revoked : List.of("q", schema + ".Q")) {
        site.ok(
            "sql", "GRANT SELECT ON q TO ANONYMOUS; GRANT SELECT ON " + schema + ".q TO ANONYMOUS");
        site.ok("sql", "REVOKE SELECT ON " + revoked + " FROM ANONYMOUS");
        assertThat(site.site().grants().all()).isEmpty();
      }
    }
  }
}
