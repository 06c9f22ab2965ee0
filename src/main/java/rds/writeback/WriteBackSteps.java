package rds.writeback;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rds.capture.ChangeProbe;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.merge.plan.Mapping;
import rds.merge.twoway.Outgoing;
import rds.merge.twoway.Permissions;
import rds.merge.twoway.TwoWayStep;
import rds.protocol.Dataset;
import rds.task.PullStep;
import rds.task.RequestTask;

/**
 * A run's {@code WriteBack} steps. Rows leave after the run has committed, when {@code MatchOn} has
 * claimed those that the source has already, and edits have been merged with the source's. Parents
 * go before their children, and are deleted after them.
 */
public final class WriteBackSteps implements AutoCloseable {
  /** How often refused edits are tried again while others still go through. */
  private static final int RETRIES = 3;

  private final Map<PullStep, WriteBackStep> steps = new LinkedHashMap<>();
  private final List<Outgoing> unsent = new ArrayList<>();

  /** Finds the steps that write back, and whose tables exist. */
  public void open(WriteBackContext context) {
    Map<String, List<Dataset>> offers = new HashMap<>();
    for (RequestTask.Step step : context.steps()) {
      if (step instanceof PullStep pull && pull.ownIds().writeBack().any()) {
        WriteBackEndpoint endpoint = new WriteBackEndpoint(pull, context.http(), offers);
        try (Session session = context.database().session()) {
          session
              .table(new Mapping(pull, context.contents(), null).tableName())
              .map(table -> new WriteBackStep(pull, table, session, context, endpoint))
              .ifPresent(opened -> steps.put(pull, opened));
        }
      }
    }
  }

  /** Learns what became of rows that an earlier run sent, which would else come back twice. */
  public void settle() {
    steps.values().forEach(WriteBackStep::settle);
  }

  /** For a step to which {@link TwoWayStep#applies}. One whose table is new sends nothing yet. */
  public TwoWayStep twoWay(PullStep step, Path scratch) {
    if (steps.containsKey(step)) {
      return steps.get(step).twoWay();
    }
    Outgoing none = new Outgoing(scratch);
    unsent.add(none);
    return new TwoWayStep(step, Permissions.assumed(step.ownIds().writeBack()), null, null, none);
  }

  /** Called in the run's transaction, once its steps are done. */
  public void check(Session session) {
    steps.values().forEach(step -> step.check(session));
  }

  /** Called after the commit, so a failure only leaves rows for the next run. */
  public void send() {
    List<WriteBackStep> order =
        steps.values().stream().sorted(Comparator.comparingInt(WriteBackStep::rank)).toList();
    for (WriteBackStep step : order) {
      step.sendUnkeyed();
      step.edits().ifPresent(EditSender::sendUpserts);
    }
    List<EditSender> senders = order.stream().flatMap(step -> step.edits().stream()).toList();
    for (int i = senders.size() - 1; i >= 0; i--) {
      senders.get(i).sendDeletes();
    }
    long before = 0;
    for (int retry = 0; retry < RETRIES && sent(senders) > before; retry++) {
      before = sent(senders);
      senders.forEach(EditSender::sendRefusedAgain);
    }
    senders.forEach(EditSender::finish);
    order.forEach(WriteBackStep::forgetLosses);
  }

  /** What tells of a local change that this run may not have seen. */
  public List<ChangeProbe> probes() {
    return steps.values().stream().flatMap(WriteBackStep::probes).toList();
  }

  /** Whether the {@link #probes} tell of all that a later run could have to send. */
  public boolean isWatched() {
    return unsent.isEmpty() && steps.values().stream().allMatch(WriteBackStep::isWatched);
  }

  public Outcome addTo(PullStep step, Outcome merged) {
    return steps.containsKey(step) ? steps.get(step).addTo(merged) : merged;
  }

  @Override
  public void close() {
    steps.values().forEach(WriteBackStep::close);
    unsent.forEach(Outgoing::close);
  }

  private static long sent(List<EditSender> senders) {
    return senders.stream().mapToLong(EditSender::sent).sum();
  }
}
