package rds.respond;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.capture.ChangeProbe;
import rds.capture.ChangeSources;
import rds.capture.ChangeWatcher;
import rds.capture.WakeUpRate;
import rds.database.Databases;
import rds.database.ReplicatedWrites;
import rds.database.SqlErrors;
import rds.protocol.Compression;
import rds.protocol.GapHeader;
import rds.protocol.Receipt;
import rds.protocol.ResponseDocument;
import rds.protocol.RowsRequest;
import rds.protocol.TaskDescription;
import rds.protocol.WaitHeader;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;
import rds.task.Contents;
import rds.task.Parameter;
import rds.task.ResponseTask;
import rds.task.ServeStep;
import rds.task.Value;

/** Runs response tasks. One serves a whole site, from any number of threads. */
public final class Responder implements AutoCloseable {

  private final Databases databases;
  private final Contents contents;
  private final Path scratch;
  private final SnapshotCache shelf;
  private final PagedResponses pages;
  private final PendingRows pending;
  private final ChangeSources changeSources;
  private final RecentPositions fresh = new RecentPositions();
  private final WakeUpRate pace = new WakeUpRate();
  private final ChangeWatcher watcher = new ChangeWatcher(pace);

  /** Keeps its snapshots in the {@code scratch} folder, and unacknowledged rows in memory. */
  public Responder(Databases databases, Contents contents, Path scratch) {
    this(databases, contents, scratch, new MemoryBatchStore());
  }

  public Responder(Databases databases, Contents contents, Path scratch, BatchStore batches) {
    this.pending = new PendingRows(batches, scratch);
    this.databases = databases;
    this.contents = contents;
    this.scratch = scratch;
    this.shelf = new SnapshotCache(scratch);
    this.pages = new PagedResponses(shelf);
    this.changeSources = new ChangeSources(scratch);
  }

  /** Writes the answer, or an error that shows the caller nothing of the site's insides. */
  public CallOutcome answer(Call call, Reply reply) {
    pace.arrived();
    return write(call, reply, (exchange, out) -> route(call, exchange, out));
  }

  /** Answers as for a GET, but rolls the task's {@code RunSQL} back. */
  public CallOutcome peek(Call call, Reply reply) {
    return write(
        call, reply, (exchange, out) -> new CallOutcome(exchange.plain(pages, false), true, null));
  }

  /** Gives the status and headers of a GET. It reads no rows, and runs no {@code RunSQL}. */
  public CallOutcome head(Call call, Reply reply) {
    Reply bodiless =
        (status, headers) -> {
          reply.open(status, headers).flush();
          return OutputStream.nullOutputStream();
        };
    return write(
        call,
        bodiless,
        (exchange, out) -> {
          exchange.check(pages);
          return new CallOutcome(0, false, null);
        });
  }

  /** Waiting callers are woken only while the site says that it could let them in. */
  public void heed(BooleanSupplier hasRoom) {
    pace.heed(hasRoom);
  }

  /**
   * Answers a POST with the header {@link WaitHeader#HEADER} once the task's rows have changed. It
   * returns at once, and the reply may then be written by another thread.
   */
  public CompletableFuture<CallOutcome> await(Call call, Reply reply) {
    try {
      String seconds = requireNonNullElse(call.headers().apply(WaitHeader.HEADER), "");
      if (call.body() == null || !seconds.matches("\\d{1,9}")) {
        throw new BadCall(
            400, WaitHeader.HEADER + " takes a number of seconds, and goes with a POST.");
      }
      RowsRequest ask = ask(call.body());
      List<ChangeProbe> probes =
          fresh
              .probes(call, ask)
              .orElseGet(
                  () ->
                      exchange(call, new XmlOutput(OutputStream.nullOutputStream()), () -> {})
                          .probes(ask));
      Duration time =
          Duration.ofSeconds(Math.min(Long.parseLong(seconds), WaitHeader.MOST_SECONDS));
      CompletableFuture<Boolean> waited =
          probes.isEmpty()
              ? CompletableFuture.completedFuture(true)
              : watcher.await(databases.named(call.task().database()), probes, time);
      return waited.thenApply(
          changed -> {
            CallOutcome waitedOut = new CallOutcome(0, false, null);
            // A caller that has stopped waiting has lost nothing, so that is no failure.
            write(
                call,
                reply,
                (exchange, out) -> {
                  WaitHeader.write(call.name(), changed, out);
                  return waitedOut;
                });
            return waitedOut;
          });
    } catch (Failure | DataAccessException e) {
      return CompletableFuture.completedFuture(
          write(
              call,
              reply,
              (exchange, out) -> {
                throw e;
              }));
    }
  }

  /** Lets other work write the answer, with the same care for errors. */
  public CallOutcome answerBy(Call call, Reply reply, Function<XmlOutput, CallOutcome> work) {
    return write(call, reply, (exchange, out) -> work.apply(out));
  }

  /** Answers the callers who wait, so that a site can stop. */
  public void dismiss() {
    watcher.close();
  }

  private Exchange exchange(Call call, XmlOutput out, Runnable finish) {
    return new Exchange(
        call,
        () -> new TaskExecution(call, databases, contents, changeSources, fresh),
        pending,
        scratch,
        out,
        finish);
  }

  private CallOutcome route(Call call, Exchange exchange, XmlOutput out) {
    String receipt = call.headers().apply(Receipt.HEADER);
    if (call.body() != null && receipt != null) {
      pending.acknowledge(call, receipt);
      ResponseDocument.end(out.root(ResponseDocument.ROOT, call.name()), 0, null);
      return new CallOutcome(0, false, null);
    }
    if (call.body() != null) {
      return exchange.asked(ask(call.body()), shelf);
    }
    if (call.headers().apply(TaskDescription.HEADER) == null) {
      return new CallOutcome(exchange.plain(pages, true), true, null);
    }
    exchange.describe();
    return new CallOutcome(0, false, null);
  }

  private CallOutcome write(
      Call call, Reply reply, BiFunction<Exchange, XmlOutput, CallOutcome> work) {

    Reply buffered = (status, headers) -> new BufferedSender(reply.open(status, headers), scratch);
    try (ReplyBody body =
        new ReplyBody(buffered, 200, Compression.choose(call.headers().apply("Accept-Encoding")))) {
      XmlOutput out = new XmlOutput(body);
      try {
        return work.apply(exchange(call, out, body::finish), out);
      } catch (PositionGap e) {
        Reply naming =
            (status, headers) -> {
              Map<String, String> all = new HashMap<>(headers);
              GapHeader.of(e.aliases).ifPresent(value -> all.put(GapHeader.NAME, value));
              return reply.open(status, all);
            };
        refuse(naming, 409, requireNonNull(e.getMessage()));
        return new CallOutcome(0, false, null);
      } catch (DataAccessException e) {
        return fail(SqlErrors.failure("The database failed", e), body, out, reply);
      } catch (Failure e) {
        return fail(e, body, out, reply);
      }
    } catch (IOException | UncheckedIOException e) {
      return new CallOutcome(0, false, Failure.passing("The caller went away before the end.", e));
    }
  }

  /** Answers with an {@code Error} document. */
  public static void refuse(Reply reply, int status, String message) {
    try (ReplyBody body = new ReplyBody(reply, status, Compression.IDENTITY)) {
      new XmlOutput(body).error(message);
    } catch (IOException | UncheckedIOException e) {
      // Nobody is left to tell.
    }
  }

  /** The first rows that this caller would get. {@code RunSQL} is rolled back. */
  public List<Preview> preview(
      ResponseTask task, @Nullable String account, Map<String, String> query, int most) {
    return preview(task, account, query, most, effect -> {});
  }

  /** The same, and tells what each statement of {@code RunSQL} would change. */
  public List<Preview> preview(
      ResponseTask task,
      @Nullable String account,
      Map<String, String> query,
      int most,
      Consumer<String> effects) {
    List<Preview> previews = new ArrayList<>();
    try (TaskExecution execution =
        new TaskExecution(
            new Call("", task, account, query, header -> null, null),
            databases,
            contents,
            changeSources,
            fresh)) {
      execution.run(
          false,
          (step, source) ->
              previews.add(
                  new Preview(step.rowAlias(), source.dataset().columns(), source.first(most))));
      execution.effects().forEach(effects);
    } catch (DataAccessException e) {
      throw SqlErrors.failure("The database failed", e);
    }
    return previews;
  }

  /** For the site's admin: why steps that are meant to follow changes are compared instead. */
  public List<String> obstacles(ResponseTask task) {
    if (task.steps().stream()
        .noneMatch(step -> step instanceof ServeStep serve && serve.follow() != null)) {
      return List.of();
    }
    List<String> found = new ArrayList<>();
    List<Parameter> nulls =
        task.parameters().stream()
            .map(each -> new Parameter(each.name(), each.type(), new Value(null)))
            .toList();
    ResponseTask unbound = new ResponseTask(task.name(), task.database(), nulls, task.steps());
    Call call = new Call("", unbound, null, Map.of(), header -> null, null);
    try (TaskExecution execution =
        new TaskExecution(call, databases, contents, changeSources, fresh)) {
      execution.follow(
          (step, changes) ->
              changes
                  .obstacle()
                  .ifPresent(it -> found.add(step.place() + ": " + it.explanation())));
    } catch (Failure | DataAccessException e) {
      // The task cannot run just now, which its preview and its fetches report.
    }
    return found;
  }

  @Override
  public void close() {
    dismiss();
    shelf.close();
  }

  private static RowsRequest ask(InputStream body) {
    try {
      return XmlCursor.read(body, null, "the request", RowsRequest::read);
    } catch (Failure e) {
      throw new BadCall(400, e.getMessage());
    }
  }

  private static CallOutcome fail(Failure failure, ReplyBody body, XmlOutput out, Reply reply) {
    boolean passing = failure.kind() == Failure.Kind.PASSING;
    String message =
        failure instanceof BadCall
            ? failure.getMessage()
            : failure instanceof ReplicatedWrites.Trouble trouble
                ? trouble.outcome()
                : passing
                    ? "The site cannot use its database just now. Try again soon."
                    : "The task failed on this site. Its admin will find the reason on the task's page and in the log.";
    if (body.started()) {
      out.error(message);
    } else {
      refuse(reply, failure instanceof BadCall bad ? bad.status : passing ? 503 : 500, message);
    }
    return new CallOutcome(0, false, failure);
  }
}
