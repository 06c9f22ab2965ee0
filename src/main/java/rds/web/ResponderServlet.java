package rds.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentReferenceHashMap;
import rds.Failure;
import rds.protocol.WaitHeader;
import rds.push.PushReceiver;
import rds.report.Health;
import rds.respond.Call;
import rds.respond.CallOutcome;
import rds.respond.Reply;
import rds.respond.Responder;
import rds.site.Site;
import rds.site.access.Account;
import rds.site.access.Accounts;
import rds.site.store.Setting;
import rds.site.tasks.Document;
import rds.task.ResponseTask;
import rds.task.ServeDatabase;
import rds.task.ServeStep;
import rds.task.TaskXml;
import rds.view.TableTasks;

/**
 * {@code /RDSResponder?task=NAME} and {@code /Table/DATABASE/TABLE}: finds who calls and whether
 * they may, then lets the task answer.
 */
@SuppressWarnings("serial") // A servlet is never serialized.
public final class ResponderServlet extends HttpServlet {
  public static final String PATH = "/RDSResponder";

  private final Site site;
  private final Responder responder;
  private final PushReceiver receiver;
  private final @Nullable NodeRelay relay;
  private final Metrics metrics;
  private final Admission admission;
  private final Map<String, ResponseTask> parsed = new ConcurrentReferenceHashMap<>();

  ResponderServlet(
      Site site,
      Responder responder,
      PushReceiver receiver,
      @Nullable NodeRelay relay,
      Metrics metrics) {
    this.relay = relay;
    this.receiver = receiver;
    this.site = site;
    this.responder = responder;
    this.metrics = metrics;
    int places = site.settings().number(Setting.FETCHES_AT_ONCE);
    admission = new Admission(places);
    metrics.gauge(admission);
    responder.wakeOnlyIf(() -> admission.inside() < Math.max(1, places * 3 / 4));
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    setSecurityHeaders(response);
    Reply reply =
        (status, headers) -> {
          response.setStatus(status);
          headers.forEach(response::setHeader);
          return response.getOutputStream();
        };
    try {
      serve(request, response, reply);
    } catch (RefusedCall refused) {
      // A browser asks first with no credential, which is no news.
      if (refused.status < 500 && Callers.presentsCredential(request)) {
        SiteLog.refused(request.getRemoteAddr(), refused);
      }
      refuse(refused, response, reply);
    } catch (Failure e) {
      SiteLog.storeFailed(e);
      if (!response.isCommitted()) {
        refuse(
            new RefusedCall(503, "This site cannot use its store just now. Ask again soon."),
            response,
            reply);
      }
    }
  }

  private static void setSecurityHeaders(HttpServletResponse response) {
    response.setHeader("Cache-Control", "no-store");
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'");
  }

  private void refuse(RefusedCall refused, HttpServletResponse response, Reply reply) {
    response.reset();
    setSecurityHeaders(response);
    switch (refused.status) {
      case 401 -> response.setHeader("WWW-Authenticate", "Basic realm=\"RDS\", charset=\"UTF-8\"");
      case 405 -> response.setHeader("Allow", "GET, HEAD, POST");
      case 503 -> response.setHeader("Retry-After", "5");
      default -> {}
    }
    metrics.fetched(refused.status == 503 ? "busy" : "refused", 0);
    Responder.refuse(reply, refused.status, refused.reason);
  }

  private void serve(HttpServletRequest request, HttpServletResponse response, Reply reply)
      throws RefusedCall, IOException {
    boolean post = request.getMethod().equals("POST");
    boolean head = request.getMethod().equals("HEAD");
    if (!post && !head && !request.getMethod().equals("GET")) {
      throw new RefusedCall(405, "Ask with GET, HEAD or POST.");
    }
    Map<String, String> query = query(request.getQueryString());
    Account caller = Callers.account(request, site.accounts()).orElse(null);
    if (caller == null && Callers.presentsCredential(request)) {
      throw new RefusedCall(401, "This site does not know that token.");
    }
    Document task =
        granted(
            request.getServletPath().equals(TableTasks.PATH)
                ? TableTasks.at(site, requireNonNullElse(request.getPathInfo(), ""))
                : query.get("task"),
            caller);
    String who = caller == null ? Accounts.ANONYMOUS : caller.name();
    ResponseTask steps = parsed.computeIfAbsent(task.xml(), TaskXml::response);
    if (relay != null) {
      Optional<String> work =
          logWork(steps)
              .or(
                  () ->
                      Optional.of(task.id() + " " + who)
                          .filter(any -> post || keepsRows(steps, query)));
      if (work.isPresent() && relay.passesOn(work.get(), who, request, response)) {
        return;
      }
    }
    if (!admission.enter(who)) {
      throw RefusedCall.busy();
    }
    try {
      Call call =
          new Call(
              task.name(),
              steps,
              caller == null ? null : caller.name(),
              query,
              request::getHeader,
              post ? request.getInputStream() : null);
      if (PushReceiver.takes(call)) {
        if (caller == null || !site.grants().mayWrite(task, caller)) {
          throw new RefusedCall(
              caller == null ? 401 : 403,
              "Writing needs a write grant. This site's admin can run: rds grant TASK ACCOUNT --write");
        }
        record(task, caller, receiver.answer(call, reply), false);
      } else if (head) {
        record(task, caller, responder.head(call, reply), false);
      } else if (request.getHeader(WaitHeader.HEADER) == null) {
        record(task, caller, responder.answer(call, reply), post);
      } else {
        // The thread goes back to the container, and the place to the next caller.
        AsyncContext held = request.startAsync();
        held.setTimeout(TimeUnit.SECONDS.toMillis(4 * WaitHeader.MOST_SECONDS));
        var unused =
            responder
                .await(call, reply)
                .thenAccept(answered -> record(task, caller, answered, false))
                .whenComplete((done, fault) -> held.complete());
      }
    } finally {
      admission.leave(who);
    }
  }

  /** One node reads a database's log, and so answers all who follow it. */
  private Optional<String> logWork(ResponseTask task) {
    return task.tracks() ? site.databases().logWork(task.database()) : Optional.empty();
  }

  /** Whether one node had best answer all of a caller's GETs: those for pages, or for a queue. */
  private static boolean keepsRows(ResponseTask task, Map<String, String> query) {
    return query.containsKey("page")
        || query.containsKey("pagesize")
        || task.steps().stream()
            .anyMatch(
                step ->
                    step instanceof ServeStep serve
                        ? serve.pageSize() > 0
                        : !(step instanceof ServeDatabase));
  }

  /** A stranger cannot tell a task that is closed from one that does not exist. */
  private Document granted(@Nullable String name, @Nullable Account caller) throws RefusedCall {
    if (name == null) {
      throw new RefusedCall(400, "Name a task, as in " + PATH + "?task=NAME.");
    }
    Document task = site.documents().find(Document.Kind.RESPONSE, name).orElse(null);
    if (task != null && site.grants().mayRead(task, caller)) {
      if (!task.enabled()) {
        throw new RefusedCall(404, "This task is disabled.");
      }
      return task;
    } else if (caller == null) {
      throw new RefusedCall(401, "Present the token of an account that is granted this task.");
    } else if (task == null) {
      throw new RefusedCall(404, "This site has no response task of that name.");
    }
    String reason = "The account \"" + caller.name() + "\" is not granted this task.";
    site.grants().fetched(task, caller, 0, Failure.wrong(reason));
    throw new RefusedCall(403, reason);
  }

  /**
   * Enters a call in the log, the metrics and the store.
   *
   * @param read whether the task's rows were read even if none were delivered, as for a comparison
   */
  private void record(Document task, @Nullable Account caller, CallOutcome answered, boolean read) {
    SiteLog.answered(task, caller, answered);
    try {
      if (answered.delivered() || answered.failure() != null) {
        metrics.fetched(answered.delivered() ? "delivered" : "failed", answered.rows());
        site.grants().fetched(task, caller, answered.rows(), answered.failure());
      }
      Health health = new Health(site);
      answered.ownFailure().ifPresent(failure -> health.failed(task, failure));
      if (answered.failure() == null && (answered.delivered() || read)) {
        health.succeeded(task);
      }
    } catch (Failure e) {
      // The caller has its answer.
      SiteLog.storeFailed(e);
    }
  }

  /** Read here, since the container would take a POST's body for a form. Names ignore case. */
  private static Map<String, String> query(@Nullable String raw) throws RefusedCall {
    Map<String, String> query = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String pair : requireNonNullElse(raw, "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      if (!pair.isEmpty()
          && query.put(decoded(parts[0]), parts.length == 2 ? decoded(parts[1]) : "") != null) {
        throw new RefusedCall(400, "The query gives a parameter twice. Keep one.");
      }
    }
    return query;
  }

  private static String decoded(String escaped) throws RefusedCall {
    try {
      byte[] bytes = URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1);
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (IllegalArgumentException | CharacterCodingException e) {
      throw new RefusedCall(400, "The query is not percent-encoded UTF-8. Write a % as %25.");
    }
  }
}
