package rds.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static rds.testing.TestSite.bearer;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.testing.StoreKind;
import rds.testing.TestSite;
import rds.testing.Web;

@ParameterizedClass
@EnumSource(StoreKind.class)
class ResponderServletTest {
  @Parameter StoreKind store;

  private static final String NAMES =
      "<Task><SyncTable><SQL>SELECT Name FROM ccMembers</SQL></SyncTable></Task>";

  private static TestSite site;
  private static String branch;
  private static String admin;

  @BeforeParameterizedClassInvocation
  static void serve(StoreKind store, @TempDir Path folder) {
    site = store.site(folder);
    site.ok("setting", "set", "fetches-at-once", "2");
    branch = site.serve().ok("account", "add", "branch");
    admin = site.ok("account", "add", "root", "--admin");
    site.db().update("INSERT INTO ccMembers (Name, Email) VALUES ('Ada', 'a@x')");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    site.close();
  }

  private static int status(String task, String... headers) {
    return site.get("/RDSResponder?task=" + task, headers).statusCode();
  }

  private static List<Integer> strangerBranchAdmin(String task) {
    return List.of(status(task), status(task, bearer(branch)), status(task, bearer(admin)));
  }

  private static String[] basic(String pair) {
    return new String[] {
      "Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8))
    };
  }

  @Test
  void aTaskIsClosedUntilGrantedAndCommandsTakeEffectAtOnce() {
    assertThat(strangerBranchAdmin("door")).containsExactly(401, 404, 404);
    String unknown = site.get("/RDSResponder?task=door").body();
    site.response("Door", NAMES);
    assertThat(strangerBranchAdmin("door")).containsExactly(401, 403, 403);
    assertThat(site.site().grants().fetches())
        .anyMatch(
            fetch ->
                fetch.caller().equals("branch")
                    && String.valueOf(fetch.error()).contains("not granted"));
    assertThat(site.get("/RDSResponder?task=door").body()).isEqualTo(unknown).contains("<Error");

    site.ok("grant", "door", "BRANCH");
    assertThat(strangerBranchAdmin("door")).containsExactly(401, 200, 403);
    site.ok("grant", "door", "public");
    assertThat(strangerBranchAdmin("door")).containsExactly(401, 200, 200);
    site.ok("grant", "door", "anonymous");
    assertThat(strangerBranchAdmin("door")).containsExactly(200, 200, 200);
    assertThat(status("door", bearer("wrong"))).isEqualTo(401);
    site.ok("task", "disable", "door");
    assertThat(strangerBranchAdmin("door")).containsExactly(404, 404, 404);
    site.ok("task", "enable", "door");
    site.ok("revoke", "door", "anonymous");
    site.ok("revoke", "door", "public");
    assertThat(strangerBranchAdmin("door")).containsExactly(401, 200, 403);
  }

  @Test
  void tokensRotateAndDieWithTheirAccount() {
    String first = site.ok("account", "add", "Zoë");
    site.response("Turn", NAMES, "Zoë");
    assertThat(status("Turn", basic("Zoë:" + first))).isEqualTo(200);
    assertThat(status("Turn", basic("branch:" + first))).isEqualTo(401);
    assertThat(status("Turn", "Authorization", "Basic ***")).isEqualTo(401);

    String second = site.ok("account", "rotate", "Zoë", "--grace", "1");
    assertThat(Stream.of(first, second).map(token -> status("Turn", bearer(token))))
        .containsExactly(200, 200);
    String third = site.ok("account", "rotate", "Zoë");
    assertThat(Stream.of(first, second, third).map(token -> status("Turn", bearer(token))))
        .containsExactly(401, 401, 200);

    site.ok("account", "remove", "Zoë");
    String namesake = site.ok("account", "add", "Zoë");
    assertThat(Stream.of(third, namesake).map(token -> status("Turn", bearer(token))))
        .containsExactly(401, 403);
  }

  @Test
  void parametersAndTheCallerReachTheQuery() {
    site.response(
        "Echo me",
        "<Task><Parameter><Name>word</Name><Type>Text</Type></Parameter>"
            + "<SyncTable><SQL>SELECT :word AS word, :account AS who</SQL></SyncTable></Task>",
        "branch");
    assertThat(
            site.get("/RDSResponder?TASK=echo+me&Word=%C3%A9%26&account=root", bearer(branch))
                .body())
        .contains("<word>é&amp;</word><who>branch</who>");
    assertThat(status("echo+me&word=%E9", bearer(branch))).isEqualTo(400);
    assertThat(status("echo+me&word=a&word=b", bearer(branch))).isEqualTo(400);
    assertThat(site.get("/RDSResponder").statusCode()).isEqualTo(400);
    assertThat(
            TestSite.send("PUT", site.url("/RDSResponder?task=echo+me"), bearer(branch))
                .statusCode())
        .isEqualTo(405);
    await()
        .until(
            () ->
                site.site().grants().fetches().stream()
                    .anyMatch(fetch -> fetch.caller().equals("branch")));
  }

  @Test
  void stalledReadersGetOthersTurnedAwayUntilTheyLeave() throws IOException {
    site.response("Small", NAMES, "anonymous");
    site.response(
        "Huge",
        "<Task><SyncTable><SQL>WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE 1000000 > i)"
            + " SELECT '%s' AS noise FROM n</SQL></SyncTable></Task>".formatted("x".repeat(400)),
        "anonymous");
    try (Socket one = stall(branch);
        Socket two = stall(admin)) {
      assertThat(List.of(one.getInputStream().read(), two.getInputStream().read()))
          .containsOnly((int) 'H');
      HttpResponse<String> busy = site.get("/RDSResponder?task=Small");
      assertThat(busy.statusCode()).isEqualTo(503);
      assertThat(busy.headers().firstValue("Retry-After")).isPresent();
      assertThat(site.get("/admin/sign-in").statusCode()).isEqualTo(200);
      assertThat(site.get("/metrics", bearer(admin)).body()).contains("rds_fetches_active 2");
    }
    await()
        .until(() -> site.get("/metrics", bearer(admin)).body().contains("rds_fetches_active 0"));
    assertThat(status("Small")).isEqualTo(200);
  }

  private static Socket stall(String token) throws IOException {
    Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(site.url("")).getPort());
    socket
        .getOutputStream()
        .write(
            ("GET /RDSResponder?task=Huge HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer "
                    + token
                    + "\r\n\r\n")
                .getBytes(UTF_8));
    return socket;
  }

  @Test
  void monitorsSeeHealthAndOnlyAnAdminsTokenSeesMoreOrStartsARun() {
    try (Web web = new Web()) {
      site.request("Private", TestSite.members(web.url("/feed"), ""));
      String run = site.url("/run?task=private");
      assertThat(site.get("/health/tasks").statusCode()).isEqualTo(200);
      assertThat(TestSite.send("POST", run).statusCode()).isEqualTo(401);
      assertThat(TestSite.send("POST", run, bearer(branch)).statusCode()).isEqualTo(403);
      assertThat(
              TestSite.send("POST", run, "Authorization", "Bearer " + admin, "Origin", "null")
                  .statusCode())
          .isEqualTo(403);
      assertThat(TestSite.send("GET", run, bearer(admin)).statusCode()).isEqualTo(405);
      assertThat(web.seen).isEmpty();

      assertThat(TestSite.send("POST", run, bearer(admin)).statusCode()).isEqualTo(500);
      assertThat(site.get("/health").statusCode()).isEqualTo(200);
      assertThat(site.get("/health/tasks").statusCode()).isEqualTo(503);
      assertThat(site.get("/health/tasks", bearer(branch)).body()).doesNotContain("Private");
      assertThat(site.get("/health/tasks", bearer(admin)).body()).contains("Private");
      assertThat(site.get("/metrics").statusCode()).isEqualTo(401);
      assertThat(site.get("/metrics", bearer(branch)).statusCode()).isEqualTo(403);
      assertThat(site.get("/metrics", bearer(admin)).body())
          .contains(
              "rds_task_troubled{task=\"Private\"} 1",
              "rds_runs_total{status=\"failed\",task=\"Private\"} 1");

      web.on("/feed", TestSite.stream("a@x=Ada"));
      assertThat(TestSite.send("POST", run, bearer(admin)).body()).contains("\"status\":\"ok\"");
      assertThat(site.get("/health/tasks").statusCode()).isEqualTo(200);
    }
  }
}
