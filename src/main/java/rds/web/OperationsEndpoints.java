package rds.web;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import rds.Failure;
import rds.Progress;
import rds.report.Health;
import rds.report.Json;
import rds.request.RunOptions;
import rds.site.Site;
import rds.site.access.Account;
import rds.site.history.RunDetail;
import rds.site.runs.RunRequest;
import rds.site.store.Setting;
import rds.site.tasks.Document;

/** What monitors and scripts call. Whatever names a task needs an admin's or a monitor's token. */
@RestController
record OperationsEndpoints(Site site, Metrics metrics) {
  private static final MediaType PROMETHEUS =
      MediaType.parseMediaType("text/plain; version=0.0.4; charset=utf-8");

  @GetMapping("/health")
  ResponseEntity<String> health() {
    site.settings().text(Setting.URL); // A site that cannot read its store is not up.
    ResponseEntity.BodyBuilder up = head(200);
    site.cluster().ifPresent(cluster -> up.header(Peers.HEADER, cluster.self()));
    return up.body(Json.word("up") + "\n");
  }

  /** Anyone may be asking, so the reason goes only to the log. */
  @ExceptionHandler
  ResponseEntity<String> down(Failure failure) {
    SiteLog.storeFailed(failure);
    return json(503, Json.word("down"));
  }

  @GetMapping("/health/tasks")
  ResponseEntity<String> tasks(HttpServletRequest request) {
    List<Health.Check> checks = new Health(site).checks();
    boolean healthy = checks.stream().noneMatch(Health.Check::troubled);
    boolean trusted =
        Callers.account(request, site.accounts()).filter(Account::mayMonitor).isPresent();
    return json(
        healthy ? 200 : 503, trusted ? Json.status(checks) : Json.word(healthy ? "ok" : "failing"));
  }

  @GetMapping("/metrics")
  ResponseEntity<String> metrics(HttpServletRequest request) {
    return as(
        request,
        Account::mayMonitor,
        "an admin's or a monitor's",
        any -> ResponseEntity.ok().contentType(PROMETHEUS).body(metrics.scrape()));
  }

  @PostMapping("/run")
  ResponseEntity<String> run(
      HttpServletRequest request, @RequestParam(defaultValue = "") String task) {
    // A browser repeats Basic credentials by itself, even for another site's form.
    if (request.getHeader("Origin") != null) {
      return refusal(403, "A web page may not start a run.");
    }
    return as(request, Account::admin, "an admin's", admin -> run(task, admin));
  }

  private ResponseEntity<String> run(String name, Account admin) {
    Optional<Document> task = site.documents().find(Document.Kind.REQUEST, name);
    if (task.isEmpty()) {
      return refusal(404, "This site has no request task of that name. Call /run?task=NAME.");
    } else if (!task.get().enabled()) {
      return refusal(409, "This task is disabled.");
    }
    try {
      RunDetail ended =
          site.runner()
              .run(RunRequest.of(task.get(), RunOptions.APPLY, admin.name()), new Progress());
      return json(ended.run().failure() == null ? 200 : 500, Json.run(ended));
    } catch (Failure couldNotBegin) {
      return json(500, Json.refusal(couldNotBegin));
    }
  }

  private ResponseEntity<String> as(
      HttpServletRequest request,
      Predicate<Account> allowed,
      String whose,
      Function<Account, ResponseEntity<String>> answer) {
    return Callers.account(request, site.accounts())
        .map(
            caller ->
                allowed.test(caller)
                    ? answer.apply(caller)
                    : refusal(403, "This needs " + whose + " token."))
        .orElseGet(() -> refusal(401, "Present " + whose + " token: Authorization: Bearer TOKEN."));
  }

  private static ResponseEntity<String> refusal(int status, String message) {
    return json(status, Json.refusal(Failure.wrong(message)));
  }

  private static ResponseEntity<String> json(int status, String body) {
    return head(status).body(body + "\n");
  }

  private static ResponseEntity.BodyBuilder head(int status) {
    ResponseEntity.BodyBuilder response =
        ResponseEntity.status(status)
            .contentType(MediaType.APPLICATION_JSON)
            .header("Cache-Control", "no-store");
    return status == 401 ? response.header("WWW-Authenticate", "Bearer") : response;
  }
}
