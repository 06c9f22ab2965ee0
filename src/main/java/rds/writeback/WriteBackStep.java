package rds.writeback;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.capture.ChangeProbe;
import rds.capture.triggers.LoggedChanges;
import rds.database.Session;
import rds.database.schema.Table;
import rds.merge.base.BaseHead;
import rds.merge.outcome.Outcome;
import rds.merge.twoway.Outgoing;
import rds.merge.twoway.Permissions;
import rds.merge.twoway.TwoWayStep;
import rds.task.PullStep;

/** One step of {@link WriteBackSteps}: its new rows that have no key, its edits, or both. */
final class WriteBackStep implements AutoCloseable {
  private final @Nullable LoggedChanges log;
  private final @Nullable ChangeProbe choices;
  private final PullStep step;
  private final Table table;
  private final WriteBackEndpoint endpoint;
  private final boolean ownIds;
  private final @Nullable WriteBackSender unkeyed;
  private final @Nullable EditLedger ledger;
  private final Outgoing outgoing;
  private final boolean commits;
  private Permissions permissions;
  private @Nullable EditSender edits;

  /** It ends the session's transaction. */
  WriteBackStep(
      PullStep step,
      Table table,
      Session session,
      WriteBackContext context,
      WriteBackEndpoint endpoint) {
    this.step = step;
    this.table = table;
    this.endpoint = endpoint;
    commits = context.commits();
    boolean twoWay = TwoWayStep.applies(step, table, context.steps());
    ownIds = !twoWay || TwoWayStep.ownId(step, table).isPresent();
    unkeyed =
        ownIds && step.ownIds().writeBack().insert()
            ? new WriteBackSender(NewRows.of(step, table), context, endpoint)
            : null;
    ledger = twoWay ? new EditLedger(BaseHead.id(step, table), table, context, endpoint) : null;
    outgoing = new Outgoing(context.scratch());
    permissions = Permissions.assumed(step.ownIds().writeBack());
    choices = ledger == null ? null : ledger.choices(session);
    log = commits ? LoggedChanges.seal(session, table.written()).orElse(null) : null;
  }

  void settle() {
    if (ledger != null) {
      permissions = new EditOffer(step, endpoint).permissions(ownIds);
      if (commits) {
        ledger.settle();
        ledger.followTable();
      }
    }
    if (unkeyed != null) {
      unkeyed.settle();
    }
  }

  TwoWayStep twoWay() {
    return new TwoWayStep(step, permissions, log, table, outgoing);
  }

  void check(Session session) {
    if (unkeyed != null) {
      unkeyed.check(session);
    }
    if (ledger != null && outgoing.plan().isPresent()) {
      edits().ifPresent(EditSender::close);
      edits = new EditSender(ledger, outgoing, permissions);
      if (commits) {
        ledger.requireSettled(session);
      } else {
        edits.preview();
      }
    }
  }

  /** Greater than those of the two-way steps that it refers to. */
  int rank() {
    return outgoing.plan().map(Outgoing.Plan::rank).orElse(0);
  }

  void sendUnkeyed() {
    if (unkeyed != null) {
      unkeyed.send(ledger == null || edits == null ? null : new BasedInserts(ledger, outgoing));
    }
  }

  void forgetLosses() {
    if (ledger != null && outgoing.hasLosses()) {
      ledger.forgetLosses();
    }
  }

  Optional<EditSender> edits() {
    return Optional.ofNullable(edits);
  }

  /** They tell of local edits and, while the step holds conflicts, of the choice of a side. */
  Stream<ChangeProbe> probes() {
    boolean holds = outgoing.holdsConflicts() || sending().holdsConflicts();
    return Stream.concat(
        Stream.ofNullable(log).map(LoggedChanges::probe),
        Stream.ofNullable(holds ? choices : null));
  }

  /** Nothing tells of a table with no log, nor when to send again what did not go through. */
  boolean isWatched() {
    return log != null && sending().skipped() == 0;
  }

  private Outcome sending() {
    return addTo(Outcome.of(step.name(), 0, 0, 0, List.of()));
  }

  Outcome addTo(Outcome merged) {
    Outcome withNew = unkeyed == null ? merged : unkeyed.addTo(merged);
    return edits == null ? withNew : edits.addTo(withNew);
  }

  @Override
  public void close() {
    edits().ifPresent(EditSender::close);
    outgoing.close();
  }
}
