package rds.web.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.web.util.HtmlUtils;
import rds.site.tasks.Document;
import rds.testing.TestSite;
import rds.testing.Visitor;
import rds.testing.Web;

/** The tasks that the admin and {@code rds task propose} write for a user. */
class StartPagesTest {
  private static final Web web = new Web();
  private static TestSite site;
  private static Visitor admin;

  @BeforeAll
  static void serve(@TempDir Path folder) {
    site = new TestSite(folder).serve();
    admin = Visitor.admin(site, "ada");
  }

  @AfterAll
  static void stop() {
    site.close();
    web.close();
  }

  private static String task(String html) {
    String text = HtmlUtils.htmlUnescape(html);
    int end = text.lastIndexOf("</Task>") + "</Task>".length();
    return text.substring(text.lastIndexOf("<Task", end), end);
  }

  private static String connect(String name, String step) {
    site.response(name, "<Task><SyncTable>" + step + "</SyncTable></Task>");
    long id = site.site().documents().named(Document.Kind.RESPONSE, name).id();
    return admin.page("responses/" + id + "/connect");
  }

  @Test
  void aProposalTakesOverNoTableThatExistsOrIsPromised() {
    site.db().execute("CREATE TABLE Product (id INTEGER PRIMARY KEY, name TEXT)");
    site.db().execute("INSERT INTO Product VALUES (1, 'ours')");
    String url = web.on("/p", "<l v='2'><product id='1' name='a'/><product id='2' name='b'/></l>");

    TestSite.Result proposed = site.rds("task", "propose", url, "--delete-missing");
    assertThat(proposed.out()).contains("<Name>product_2<", "<DeleteMissing>true<");
    assertThat(proposed.err()).contains("product is in use", "Left out: /l/@v");
    site.request("Second", proposed.out());

    String third = task(admin.submit("start/url", "url", url));
    assertThat(third).contains("<Name>product_3<", "<DeleteMissing>false<");
    assertThat(site.okPiped(third, "run", "-")).contains("2 inserted");
    assertThat(site.column("SELECT name FROM Product")).containsExactly("ours");
  }

  @Test
  void aTaskWithNoKeyCannotBeSaved() {
    String url = web.on("/k", "<l><title>T</title><e a='1'/><e a='1'/></l>");
    assertThat(site.rds("task", "propose", url).err()).contains("No key was found for e");
    String page = admin.submit("start/url", "url", url, "deleteMissing", "on");
    assertThat(page).contains("Choose a key for e", "<code>/l/title</code>");
    assertThat(task(page)).contains("<DeleteMissing>true<");
    assertThat(admin.post("requests/new", "name", "Keyless", "xml", task(page)).statusCode())
        .isEqualTo(422);
  }

  @Test
  void connectingTakesADeclaredKeyOrChecksOneOrAsks() {
    site.db()
        .execute(
            "CREATE TABLE plays (id INTEGER, list INTEGER, track INTEGER, PRIMARY KEY (list, track))");
    site.db().execute("INSERT INTO plays VALUES (7, 1, 1), (8, 1, 2), (9, 2, 1)");
    assertThat(task(connect("Declared", "<Name>plays</Name>")))
        .contains("<Key>list, track<", "<DeleteMissing>false<");
    // Today the id alone would do, but only the primary key always will.
    assertThat(
            task(
                connect(
                    "Queried", "<SQL>SELECT id, p.list, track FROM plays p WHERE id > 0</SQL>")))
        .contains("<Key>list, track<", "source declares.");
    assertThat(task(connect("Checked", "<SQL>SELECT list, track + 0 AS track FROM plays</SQL>")))
        .contains("<Key>list, track<", "declares no key");
    assertThat(task(connect("Joined", "<SQL>SELECT a.list, a.track FROM plays a, plays b</SQL>")))
        .contains("<Key></Key>");
    assertThat(connect("Asked", "<SQL>SELECT list FROM plays</SQL>"))
        .contains("Choose a key for asked");
    assertThat(
            task(
                connect("PerCaller", "<SQL>SELECT id FROM plays WHERE :account IS NOT NULL</SQL>")))
        .contains("<Key></Key>");
  }

  @Test
  void fillingATableWithNoPrimaryKeyAsks() {
    site.db().execute("CREATE TABLE heap (id INTEGER, n INTEGER)");
    assertThat(
            task(
                admin.submit(
                    "start/fill", "database", "default", "table", "heap", "url", web.url("/x"))))
        .contains("<Key></Key>", "<DeleteMissing>false<");
  }

  @Test
  void aTrackedTableIsServedWithTrack() {
    site.db().execute("CREATE TABLE stock (id INTEGER PRIMARY KEY, n INTEGER)");
    String serve = "start/serve?database=default&table=stock";
    assertThat(task(admin.page(serve))).doesNotContain("<Track>");
    site.ok("track", "stock");
    assertThat(task(admin.page(serve))).contains("<Key>id<", "<Track>stock<");
  }
}
