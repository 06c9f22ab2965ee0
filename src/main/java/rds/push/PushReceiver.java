package rds.push;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import rds.Failure;
import rds.database.Databases;
import rds.database.ReplicatedWrites;
import rds.merge.outcome.Outcome;
import rds.protocol.PackedRows;
import rds.protocol.TaskDescription;
import rds.protocol.XmlOutput;
import rds.push.PushProtocol.Turn;
import rds.remote.Download;
import rds.request.Report;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.request.TransactionHistory;
import rds.respond.BadCall;
import rds.respond.Call;
import rds.respond.CallOutcome;
import rds.respond.ExpandedTask;
import rds.respond.Reply;
import rds.respond.Responder;
import rds.task.Contents;
import rds.task.MaxDelete;
import rds.task.PullStep;
import rds.task.ReceiveStep;
import rds.task.RequestTask;
import rds.writeback.SourceInserts;
import rds.writeback.WriteBackBatch;
import rds.writeback.WriteBackReceiver;

/** Answers the calls that write. One serves a whole site, from any number of threads. */
public final class PushReceiver implements AutoCloseable {
  private final Databases databases;
  private final Contents contents;
  private final Responder responder;
  private final Requester requester;
  private final TransactionHistory history;
  private final Path scratch;

  /** An account has one push to a task under way, so that an abandoned one holds nothing up. */
  private final Map<List<String>, PushSession> pushes = new ConcurrentHashMap<>();

  public PushReceiver(
      Databases databases,
      Contents contents,
      Responder responder,
      TransactionHistory history,
      Path scratch) {
    this.databases = databases;
    this.contents = contents;
    this.responder = responder;
    this.requester = new Requester(databases, contents, List::of, scratch);
    this.history = history;
    this.scratch = scratch;
  }

  /** Whether this is a call for a receiver, and so needs a write grant. */
  public static boolean takes(Call call) {
    return call.headers().apply(WriteBackBatch.HEADER) != null || call.task().receives();
  }

  /** Answers a call from an account that the site has found to have a write grant. */
  public CallOutcome answer(Call call, Reply reply) {
    Reply takingPackedRows =
        (status, headers) -> {
          Map<String, String> all = new HashMap<>(headers);
          all.put(PackedRows.HEADER, PackedRows.wanted());
          return reply.open(status, all);
        };
    return responder.answerBy(
        call,
        takingPackedRows,
        out -> {
          String action = requireNonNullElse(call.headers().apply(WriteBackBatch.HEADER), "push");
          if (call.body() == null) {
            throw new BadCall(400, "This task takes rows. POST them, or name it in a <SendTable>.");
          }
          return action.equals("push")
              ? push(call, out)
              : new WriteBackReceiver(
                      ExpandedTask.of(call, databases).call(),
                      databases,
                      contents,
                      history,
                      scratch)
                  .answer(action, out);
        });
  }

  @Override
  public void close() {
    pushes
        .values()
        .forEach(push -> push.progress.stop("RDS was stopped, and rolled the push back."));
    requester.close();
  }

  private CallOutcome push(Call call, XmlOutput out) {
    if (!call.task().receives()) {
      throw new BadCall(400, "This task has no <ReceiveTable>, so it takes no pushed rows.");
    }
    AtomicReference<PushSession> joined = new AtomicReference<>();
    String account = requireNonNull(call.account());
    Download.receive(
        requireNonNull(call.body()),
        call.origin(),
        scratch,
        body -> {
          joined.set(session(call, account));
          requireNonNull(joined.get()).receive(body);
        });
    PushSession push = requireNonNull(joined.get());
    Turn turn;
    try {
      turn = push.next(out::keepAlive);
    } catch (UncheckedIOException e) {
      push.progress.stop("The caller went away before the end.");
      throw e;
    }
    if (turn.request() != null) {
      turn.request().write(out);
      return CallOutcome.NO_ROWS;
    }
    push.close();
    Report report = requireNonNull(turn.report());
    Failure failure = report.failure();
    if (failure instanceof ReplicatedWrites.Trouble trouble) {
      // A caller repeats a request that got a 503, which is of no use once its push is over.
      throw push.id == null ? trouble : new BadCall(500, trouble.outcome());
    } else if (failure != null) {
      // Faults in the rows are the caller's to mend. Those of the task or the database are not.
      throw failure.isFitForCaller()
          ? new BadCall(422, SourceInserts.forCaller(failure.getMessage()))
          : failure;
    }
    // What follows the steps' own outcomes is about tables that the caller was not granted.
    long own = call.task().steps().stream().filter(ReceiveStep.class::isInstance).count();
    PushProtocol.write(
        report.steps().stream().limit(own).toList(), report.warnings(), call.name(), out);
    return new CallOutcome(report.steps().stream().mapToLong(Outcome::received).sum(), true, null);
  }

  /** A description opens a push, and so do rows that are part of none. */
  private PushSession session(Call call, String account) {
    List<String> slot = List.of(call.name(), account);
    String id = call.headers().apply(PushProtocol.ID);
    PushSession running = pushes.get(slot);
    if (id != null && call.headers().apply(TaskDescription.HEADER) == null) {
      if (running == null || !id.equals(running.id)) {
        throw new BadCall(
            409,
            "This push is no longer under way. Send all rows, without " + PushProtocol.ID + ".");
      }
      return running;
    }
    PushSession push = new PushSession(id, call.origin());
    RequestTask task =
        new ReceiveTasks(account, push.caller.toString()).task(call.task(), databases);
    RunOptions asked = PushProtocol.options(call);
    // A limit that this site's admin has set is not the caller's to lift.
    boolean limited = task.steps().stream().anyMatch(PushReceiver::statesMaxDelete);
    RunOptions options = new RunOptions(asked.mode(), null, asked.allowDeletes() && !limited);
    Optional.ofNullable(pushes.put(slot, push))
        .ifPresent(
            earlier ->
                earlier.progress.stop("A later push from the same account took this one's place."));
    TransactionHistory.Title title =
        new TransactionHistory.Title(
            call.name() + " from " + account, account, task.database(), options);
    history.supersede(title.name());
    push.start(
        () ->
            history.enter(
                title,
                push.progress,
                recorder -> requester.run(task, options, recorder, push, push.progress)),
        () -> pushes.remove(slot, push));
    return push;
  }

  private static boolean statesMaxDelete(RequestTask.Step step) {
    return step instanceof PullStep pull
        && pull.deleteMissing() != null
        && !(pull.deleteMissing() instanceof MaxDelete.Cautious);
  }
}
