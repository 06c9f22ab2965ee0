package rds.web.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static rds.testing.TestSite.bearer;
import static rds.testing.TestSite.members;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.util.HtmlUtils;
import rds.site.tasks.Document;
import rds.testing.TestSite;
import rds.testing.Visitor;
import rds.testing.Web;
import rds.web.admin.page.ErrorPages;
import rds.web.admin.page.Page;
import rds.web.admin.signin.SignInPages;
import rds.web.admin.signin.Throttle;

class AdminTest {
  private static final String MARKUP = "<x-evil a=\"'\"></textarea></title>";

  private static final Web web = new Web();
  private static final ListAppender<ILoggingEvent> log = new ListAppender<>();
  private static TestSite site;
  private static Visitor admin;

  @BeforeAll
  static void serve(@TempDir Path folder) {
    site = new TestSite(folder).serve();
    log.start();
    rootLogger().addAppender(log);
    admin = Visitor.admin(site, "ada");
  }

  @AfterAll
  static void stop() {
    rootLogger().detachAppender(log);
    site.close();
    web.close();
  }

  private static ch.qos.logback.classic.Logger rootLogger() {
    return (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("ROOT");
  }

  private static String location(HttpResponse<?> response) {
    return response
        .headers()
        .firstValue("Location")
        .orElse("none, status " + response.statusCode());
  }

  private static String path(HttpResponse<?> response) {
    return location(response).replace("/admin/", "");
  }

  private static String escaped(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  private static String finished(HttpResponse<?> started) {
    return await().until(() -> admin.page(path(started)), page -> !page.contains("data-live"));
  }

  /** The method and path of every page and action, read from the controllers. */
  private static List<String[]> everyRoute() throws ClassNotFoundException {
    List<String[]> routes = new ArrayList<>();
    for (var found :
        new ClassPathScanningCandidateComponentProvider(true)
            .findCandidateComponents("rds.web.admin")) {
      Class<?> type = Class.forName(found.getBeanClassName());
      RequestMapping outer = type.getAnnotation(RequestMapping.class);
      for (var method : ReflectionUtils.getAllDeclaredMethods(type)) {
        RequestMapping inner =
            AnnotatedElementUtils.findMergedAnnotation(method, RequestMapping.class);
        if (inner != null && type != SignInPages.class && type != ErrorPages.class) {
          String path = (outer == null ? "" : outer.value()[0]) + String.join("", inner.path());
          assertThat(path).startsWith("/admin/");
          routes.add(
              new String[] {
                inner.method()[0].name(), path.substring("/admin/".length()).replace("{id}", "1")
              });
        }
      }
    }
    return routes;
  }

  /** Every page that links lead to from the overview. */
  private static Map<String, String> everyPage() {
    Map<String, String> pages = new TreeMap<>();
    Deque<String> links = new ArrayDeque<>(List.of(""));
    while (!links.isEmpty()) {
      String link = links.pop();
      if (!pages.containsKey(link)) {
        pages.put(link, admin.get(link).body());
        Pattern.compile("<a [^>]*href=\"(?:\\./)?([a-z][^\"]*)\"")
            .matcher(pages.get(link))
            .results()
            .map(found -> found.group(1).replace("&amp;", "&").replaceFirst("#.*", ""))
            .filter(found -> !found.contains(".csv"))
            .forEach(links::add);
      }
    }
    return pages;
  }

  @Test
  void noPageOrActionIsOpenWithoutAnAdminsPassword() throws ClassNotFoundException {
    List<String[]> routes = everyRoute();
    assertThat(routes).hasSizeGreaterThan(40);
    String plain = site.ok("account", "add", "plain");
    String root = site.ok("account", "add", "root", "--admin");
    String basic =
        "Basic " + Base64.getEncoder().encodeToString(("plain:" + plain).getBytes(UTF_8));
    for (String credential : List.of("None", "Bearer " + plain, basic, "Bearer " + root)) {
      Visitor stranger = new Visitor(site.url(""));
      String csrf = "_csrf=" + stranger.csrf();
      for (String[] route : routes) {
        HttpResponse<String> response =
            route[0].equals("GET")
                ? stranger.get(route[1], "Authorization", credential)
                : stranger.send(
                    stranger.form(route[1], csrf).header("Authorization", credential).build());
        assertThat(location(response)).as(route[1]).isEqualTo("/admin/sign-in");
      }
    }
    Visitor stranger = new Visitor(site.url(""));
    assertThat(location(stranger.post("sign-in", "username", "plain", "password", plain)))
        .endsWith("?wrong");
    assertThat(location(stranger.post("sign-in", "username", "root", "password", root)))
        .endsWith("?wrong");
    for (String[] route : routes) {
      if (route[0].equals("POST")) {
        assertThat(admin.send(admin.form(route[1], "_csrf=forged").build()).statusCode())
            .as(route[1])
            .isEqualTo(403);
      }
    }
    assertThat(admin.get("").headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains("default-src 'none'");
  }

  @Test
  void guessingIsThrottledAndALinkWorksOnce() {
    assertThat(site.site().invitations().first()).isEmpty();
    site.ok("account", "add", "bo", "--admin");
    String link = site.ok("account", "invite", "bo");
    String code = link.replaceFirst(".*=", "");
    Visitor bo = new Visitor(site.url(""));
    assertThat(bo.submit("welcome", "code", code, "username", "bo", "password", "short"))
        .contains("at least 10");
    bo.accept(link, "bo");
    Visitor guesser = new Visitor(site.url(""));
    assertThat(
            guesser.submit(
                "welcome", "code", code, "username", "bo", "password", "another password"))
        .contains("was used");

    for (int i = 0; i < 5; i++) {
      assertThat(
              location(guesser.post("sign-in", "username", "BO", "password", "x".repeat(i * 30))))
          .endsWith("?wrong");
    }
    assertThat(location(guesser.post("sign-in", "username", "bo", "password", Visitor.PASSWORD)))
        .endsWith("?wait");
    assertThat(location(guesser.post("sign-in", "username", "ada", "password", Visitor.PASSWORD)))
        .isEqualTo("/admin/");

    Throttle throttle = new Throttle(1);
    assertThat(Stream.of(0, 59, 61).map(at -> throttle.allow("k", Instant.ofEpochSecond(at))))
        .containsExactly(true, false, true);
  }

  @Test
  void behindAProxyAStrangerKeepsNoAdminWaitingAndALiarGainsLittle() {
    Visitor.admin(site, "proxied");
    assertThat(IntStream.range(0, 30).mapToObj(i -> signIn("192.0.2.1", "guess")))
        .filteredOn(to -> to.endsWith("?wrong"))
        .hasSize(5);
    assertThat(signIn("192.0.2.1, 192.0.2.2", Visitor.PASSWORD)).isEqualTo("/admin/");
    assertThat(IntStream.range(3, 23).mapToObj(i -> signIn("192.0.2." + i, "guess")))
        .filteredOn(to -> to.endsWith("?wrong"))
        .hasSize(15);
  }

  private static String signIn(String forwardedFor, String password) {
    Visitor visitor = new Visitor(site.url(""));
    return location(
        visitor.send(
            visitor
                .form(
                    "sign-in",
                    "_csrf=" + visitor.csrf(),
                    "username",
                    "proxied",
                    "password",
                    password)
                .header("X-Forwarded-For", forwardedFor)
                .build()));
  }

  @Test
  void aSessionEndsWithItsPasswordOrAccount() {
    Visitor before = Visitor.admin(site, "cy");
    Visitor after = new Visitor(site.url(""));
    after.accept(site.ok("account", "invite", "cy"), "cy");
    assertThat(location(before.get("runs"))).isEqualTo("/admin/sign-in");
    after.page("runs");
    site.ok("account", "remove", "cy");
    site.ok("account", "add", "cy", "--admin");
    assertThat(location(after.get("runs"))).isEqualTo("/admin/sign-in");
  }

  @Test
  void markupStaysTextOnEveryPage() {
    String text = escaped(MARKUP);
    String quoted = "\"" + MARKUP.replace("\"", "\"\"") + "\"";
    site.db().execute("CREATE TABLE " + quoted + " (" + quoted + " TEXT)");
    site.db().update("INSERT INTO " + quoted + " VALUES (?)", MARKUP);
    String everything = "<Task><SyncTable><Name>" + text + "</Name></SyncTable></Task>";
    String token = site.ok("account", "add", MARKUP);
    site.ok(
        "database", "add", MARKUP, "jdbc:sqlite:" + site.home.defaultDatabase(), "--user", MARKUP);
    site.okPiped(
        "s", "remote", "add", "http://127.0.0.1:1/", "--user", MARKUP, "--password-file", "-");
    site.okPiped("<Content><Name>" + text + "</Name></Content>", "content", "add", "-");
    site.response(MARKUP, everything + "<!--" + MARKUP + "-->", MARKUP);
    assertThat(site.get("/RDSResponder?task=" + Page.escaped(MARKUP), bearer(token)).statusCode())
        .isEqualTo(200);
    site.request(
        MARKUP, members(web.on("/rows", TestSite.stream("d@x=" + text, "d@x=" + text)), ""));
    site.ok("run", MARKUP, "--dry-run");
    site.request(
        MARKUP,
        members(web.on("/error", Web.reply(500, "<Error>" + text + "</Error>")), ""),
        "--cron",
        "0 0 1 1 *");
    assertThat(site.rds("run", MARKUP).err()).contains("500", "<x-evil");

    Map<String, String> pages = everyPage();
    pages.put("preview", admin.submit("responses/new/preview", "name", MARKUP, "xml", everything));
    pages.put("mistake", admin.submit("requests/new", "name", MARKUP, "xml", MARKUP));
    pages.put(
        "problem",
        admin.get("start/serve?database=default&table=no" + Page.escaped(MARKUP)).body());
    pages.forEach(
        (link, html) -> assertThat(html).as(link).doesNotContain("<x-evil").contains("</html>"));
    assertThat(pages.values())
        .filteredOn(html -> html.contains("&lt;x-evil"))
        .hasSizeGreaterThan(20);
  }

  @Test
  void noSecretReachesAPageALogOrAnotherHost() {
    try (Web elsewhere = new Web()) {
      String away = elsewhere.on("/away", Web.reply(500, ""));
      for (String scheme : List.of("Bearer", "Basic", "Header", "Query")) {
        String url = web.on("/" + scheme, Web.reply(302, "", "Location", away));
        admin.submit(
            "remotes", "prefix", url, "scheme", scheme, "label", "key", "secret", "SECRET");
        String task = path(admin.post("requests/new", "name", scheme, "xml", members(url, "")));
        finished(admin.post(task + "/run"));
      }
      assertThat(heard(web)).contains("Bearer SECRET", "key=SECRET");
      assertThat(elsewhere.seen).hasSize(4);
      assertThat(heard(elsewhere)).doesNotContain("SECRET", "Basic ");
    }
    Map<String, String> pages = new HashMap<>();
    String refused =
        web.url("/").replace("http:", "jdbc:postgresql:") + "x?loginTimeout=1&password=SECRET";
    pages.put(
        "database",
        admin.submit(
            "databases",
            "untested",
            "on",
            "name",
            "closed",
            "url",
            refused.replace("" + web.port(), "1"),
            "password",
            "SECRET"));
    pages.put(
        "malformed",
        admin.submit(
            "databases",
            "untested",
            "on",
            "name",
            "odd",
            "url",
            "jdbc:postgresql://me:SECRET@127.0.0.1:1/x"));
    pages.put(
        "wrong database",
        admin.submit("databases", "name", "", "url", refused, "password", "SECRET"));
    pages.put(
        "wrong remote",
        admin.submit("remotes", "prefix", "http://me:SECRET@127.0.0.1:1/", "secret", "SECRET"));
    pages.put("webhook", admin.submit("settings", "name", "webhook", "value", web.url("/SECRET")));
    new Visitor(site.url("")).post("sign-in", "username", "SECRET", "password", "SECRET");
    site.get("/RDSResponder?task=x", bearer("SECRET"));
    admin.post("accounts", "name", "shown once");
    assertThat(admin.page("accounts")).containsPattern("rds_[0-9a-f]{48}");
    pages.putAll(everyPage());

    pages.forEach(
        (link, html) ->
            assertThat(html)
                .as(link)
                .doesNotContain("SECRET")
                .doesNotContainPattern("rds_[0-9a-f]{48}|\\$2a\\$"));
    assertThat(List.copyOf(log.list).toString())
        .contains("failed")
        .doesNotContain("SECRET", Visitor.PASSWORD, "rds_");
    site.ok("setting", "unset", "webhook");
    site.ok("database", "remove", "closed");
    site.ok("database", "remove", "odd");
  }

  @Test
  void aRefusedSaveKeepsWhatWasTypedAndAnEarlierVersionComesBack() {
    String first = members(web.url("/first"), "");
    String task =
        path(
            admin.post(
                "requests/new",
                "name",
                "Versions",
                "xml",
                first,
                "when",
                "cron",
                "cron",
                "0 6 1 1 *",
                "zone",
                "UTC"));
    String broken = "\n<Task>\n<Sync></Task>";
    assertThat(
            admin.submit(task, "name", "Renamed", "xml", broken, "when", "every", "minutes", "17"))
        .contains(
            ">\n" + escaped(broken) + "</textarea>",
            "data-line=\"3\"",
            "value=\"Renamed\"",
            "value=\"17\"");
    assertThat(admin.submit("requests/new", "name", "VERSIONS", "xml", first))
        .contains("already a request task", escaped(first));

    String second = admin.submit(task, "name", "Renamed", "xml", members(web.url("/second"), ""));
    assertThat(admin.page(task + second.replaceFirst("(?s).*(\\?version=\\d+).*", "$1")))
        .contains(escaped(first));
    admin.post(task + "/remove");
    assertThat(admin.get(task).statusCode()).isEqualTo(404);
  }

  @Test
  void aTableBecomesWorkingTasksOnBothSides(@TempDir Path folder) {
    String table =
        "CREATE TABLE \"a & b\" (k TEXT, n INTEGER, \"unit price\" TEXT, PRIMARY KEY (k, n))";
    site.db().execute(table);
    site.db().execute("INSERT INTO \"a & b\" VALUES ('x', 1, 'one'), ('x', 2, 'two')");
    String query = "?database=default&table=a+%26+b";
    assertThat(admin.page("databases/rows" + query)).contains("unit price", "two");
    String task =
        path(
            admin.post(
                "responses/new",
                "name",
                "a & b",
                "enabled",
                "on",
                "xml",
                between("<textarea", admin.page("start/serve" + query))));
    admin.post(task + "/grant", "grantee", "anonymous");

    try (TestSite copy = new TestSite(folder)) {
      assertThat(
              copy.okPiped(between("<pre id=\"task\"", admin.page(task + "/connect")), "run", "-"))
          .contains("2 inserted");
      copy.db().execute("UPDATE \"a & b\" SET \"unit price\" = 'edited'");
      String url = between("<pre id=\"URL\"", admin.page(task));
      String filling =
          between(
              "<textarea",
              admin.submit("start/fill", "database", "default", "table", "a & b", "url", url));
      assertThat(copy.okPiped(filling, "run", "-")).contains("2 updated");

      site.db().execute("INSERT INTO organizations (id, Name) VALUES (7, 'Acme')");
      for (String step :
          List.of(
              "<SyncContent><Name>Organizations</Name></SyncContent>",
              "<SyncTable><SQL>SELECT Name, id FROM organizations</SQL></SyncTable>")) {
        admin.post(
            task,
            "name",
            "Firms",
            "confirmed",
            "on",
            "enabled",
            "on",
            "xml",
            "<Task>" + step + "</Task>");
        assertThat(
                copy.okPiped(
                    between("<pre id=\"task\"", admin.page(task + "/connect")), "run", "-"))
            .contains("1 inserted");
      }
      assertThat(copy.column("SELECT id || '<-' || AuthorizativeID FROM organizations"))
          .containsExactly("1<-7");
    }
  }

  @Test
  void aFeedsUrlBecomesAWorkingTask() {
    assertThat(admin.submit("start/url", "url", web.url("/absent")))
        .contains("404", web.url("/absent"));
    String url =
        web.on("/rates", "<rates><rate code='A' value='1.5'/><rate code='B' value='2.5'/></rates>");
    String xml = between("<textarea", admin.submit("start/url", "url", url));
    assertThat(site.okPiped(xml, "run", "-")).contains("2 inserted");
  }

  private static String heard(Web server) {
    return server.seen.stream()
        .map(seen -> seen.target() + seen.headers().entrySet())
        .collect(joining());
  }

  private static String between(String tag, String html) {
    return HtmlUtils.htmlUnescape(
        html.replaceFirst("(?s).*" + tag + "(?:[^>\"]++|\"[^\"]*+\")*+>([^<]*).*", "$1"));
  }

  @Test
  void aRunThatMaxDeleteStoppedCanBeAllowedOnce() {
    site.db().execute("CREATE TABLE guarded AS SELECT 'old' AS Email, 'Old' AS Name");
    site.request(
        "Guarded",
        TestSite.members(
                web.on("/guarded", TestSite.stream()), "<DeleteMissing>true</DeleteMissing>")
            .replace("ccMembers", "guarded"));
    String run =
        "requests/" + site.site().documents().named(Document.Kind.REQUEST, "Guarded").id() + "/run";
    assertThat(finished(admin.post(run))).contains("Run, allowing deletes");
    assertThat(site.column("SELECT Name FROM guarded")).hasSize(1);
    assertThat(finished(admin.post(run, "allowDeletes", "true")))
        .doesNotContain("allowing deletes");
    assertThat(site.column("SELECT Name FROM guarded")).isEmpty();
  }

  @Test
  void verifyListsDifferencesAndWritesNothing() {
    String task =
        path(
            admin.post(
                "requests/new",
                "name",
                "Check",
                "xml",
                members(web.on("/check", TestSite.stream("v@x=Vi")), "")));
    assertThat(finished(admin.post(task + "/verify")))
        .contains("The copy differs", "missing", "v@x");
    assertThat(site.column("SELECT Name FROM ccMembers WHERE Email = 'v@x'")).isEmpty();
    assertThat(finished(admin.post(task + "/run"))).contains("Done.");
    String id = task.replace("requests/", "");
    assertThat(admin.page("runs?task=" + id + "&status=PARTIAL")).containsOnlyOnce("href=\"runs/");
  }
}
