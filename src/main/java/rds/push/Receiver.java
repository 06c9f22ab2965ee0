package rds.push;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import rds.Failure;
import rds.database.Databases;
import rds.database.Relay;
import rds.merge.Outcome;
import rds.remote.Download;
import rds.request.Ledger;
import rds.request.Report;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.respond.Answered;
import rds.respond.BadCall;
import rds.respond.Call;
import rds.respond.Reply;
import rds.respond.Responder;
import rds.stream.Description;
import rds.stream.XmlOutput;
import rds.task.Contents;
import rds.task.MaxDelete;
import rds.task.Pull;
import rds.task.Receive;
import rds.task.RequestTask;
import rds.writeback.Insertion;
import rds.writeback.Parcel;

/** Answers the calls that write. One serves a whole site, from any number of threads. */
public final class Receiver implements AutoCloseable {
  private final Databases databases;
  private final Contents contents;
  private final Responder responder;
  private final Requester requester;
  private final Ledger ledger;
  private final Path scratch;

  /** An account has one push to a task under way, so that an abandoned one holds nothing up. */
  private final Map<List<String>, Conversation> pushes = new ConcurrentHashMap<>();

  public Receiver(
      Databases databases, Contents contents, Responder responder, Ledger ledger, Path scratch) {
    this.databases = databases;
    this.contents = contents;
    this.responder = responder;
    this.requester = new Requester(databases, contents, List::of, scratch);
    this.ledger = ledger;
    this.scratch = scratch;
  }

  /** Whether this is a call for a receiver, and so needs a write grant. */
  public static boolean takes(Call call) {
    return call.headers().apply(Parcel.HEADER) != null || call.task().receives();
  }

  /** Answers a call from an account that the site has found to have a write grant. */
  public Answered answer(Call call, Reply reply) {
    return responder.answerBy(
        call,
        reply,
        out -> {
          String action = requireNonNullElse(call.headers().apply(Parcel.HEADER), "push");
          if (call.body() == null) {
            throw new BadCall(400, "This task takes rows. POST them, or name it in a <SendTable>.");
          }
          return action.equals("push")
              ? push(call, out)
              : new Inserting(call, databases, contents, ledger, scratch).answer(action, out);
        });
  }

  @Override
  public void close() {
    pushes
        .values()
        .forEach(push -> push.progress.stop("RDS was stopped, and rolled the push back."));
    requester.close();
  }

  private Answered push(Call call, XmlOutput out) {
    if (!call.task().receives()) {
      throw new BadCall(400, "This task has no <ReceiveTable>, so it takes no pushed rows.");
    }
    AtomicReference<Conversation> joined = new AtomicReference<>();
    String account = requireNonNull(call.account());
    Download.receive(
        requireNonNull(call.body()),
        Conversation.address(account),
        scratch,
        body -> {
          joined.set(conversation(call, account));
          requireNonNull(joined.get()).hear(body);
        });
    Conversation push = requireNonNull(joined.get());
    Conversation.Turn turn;
    try {
      turn = push.next(out::keepAlive);
    } catch (UncheckedIOException e) {
      push.progress.stop("The caller went away before the end.");
      throw e;
    }
    if (turn.ask() != null) {
      turn.ask().write(out);
      return new Answered(0, false, null);
    }
    push.close();
    Report report = requireNonNull(turn.report());
    Failure failure = report.failure();
    if (failure instanceof Relay.Trouble trouble) {
      // After a 503 a caller repeats its request, which means nothing once its conversation is
      // over.
      throw push.id == null ? trouble : new BadCall(500, trouble.outcome());
    } else if (failure != null) {
      // Faults in the rows are the caller's to mend. Those of the task or the database are not.
      throw failure.kind() == Failure.Kind.FAILED && failure.getCause() == null
          ? new BadCall(422, Insertion.forCaller(failure.getMessage()))
          : failure;
    }
    // What follows the steps' own outcomes is about tables that the caller was not granted.
    long own = call.task().steps().stream().filter(Receive.class::isInstance).count();
    Push.write(report.steps().stream().limit(own).toList(), report.warnings(), call.name(), out);
    return new Answered(report.steps().stream().mapToLong(Outcome::received).sum(), true, null);
  }

  /** A description opens a push, and so do rows that are part of none. */
  private Conversation conversation(Call call, String account) {
    List<String> slot = List.of(call.name(), account);
    String id = call.headers().apply(Push.ID);
    Conversation running = pushes.get(slot);
    if (id != null && call.headers().apply(Description.HEADER) == null) {
      if (running == null || !id.equals(running.id)) {
        throw new BadCall(
            409, "This push is no longer under way. Send all rows, without " + Push.ID + ".");
      }
      return running;
    }
    Conversation push = new Conversation(id, account);
    RequestTask task = new Binding(account, push.caller.toString()).task(call.task(), databases);
    RunOptions asked = Push.options(call);
    // A limit that this site's admin has set is not the caller's to lift.
    boolean limited =
        task.steps().stream()
            .anyMatch(
                step ->
                    step instanceof Pull pull
                        && pull.deleteMissing() != null
                        && !(pull.deleteMissing() instanceof MaxDelete.Cautious));
    RunOptions options = new RunOptions(asked.mode(), null, asked.allowDeletes() && !limited);
    Optional.ofNullable(pushes.put(slot, push))
        .ifPresent(
            earlier ->
                earlier.progress.stop("A later push from the same account took this one's place."));
    Ledger.Title title =
        new Ledger.Title(call.name() + " from " + account, account, task.database(), options);
    ledger.supersede(title.name());
    push.start(
        () ->
            ledger.enter(
                title,
                push.progress,
                recorder -> requester.run(task, options, recorder, push, push.progress)),
        () -> pushes.remove(slot, push));
    return push;
  }
}
