package rds.writeback;

import java.util.LinkedHashMap;
import java.util.Map;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.task.PullStep;
import rds.task.RequestTask;

/**
 * A run's {@code WriteBack} steps. New rows leave after the run has committed, when {@code MatchOn}
 * has claimed those that the source has already, and parents go before their children.
 */
public final class WriteBackSteps {
  private final Map<PullStep, WriteBackSender> senders = new LinkedHashMap<>();

  /** Finds the steps that write back, and whose tables exist. */
  public void open(WriteBackContext context) {
    for (RequestTask.Step step : context.task().steps()) {
      if (step instanceof PullStep pull && pull.ownIds().writeBack()) {
        try (Session session = context.database().session()) {
          NewRows.of(pull, session, context.contents())
              .ifPresent(rows -> senders.put(pull, new WriteBackSender(rows, context)));
        }
      }
    }
  }

  /**
   * Links rows that an earlier run sent and got no answer for, which would else come back twice.
   */
  public void settle() {
    senders.values().forEach(WriteBackSender::settle);
  }

  /** Called in the run's transaction, once its steps are done. */
  public void check(Session session) {
    senders.values().forEach(sender -> sender.check(session));
  }

  /** Called after the commit, so a failure only leaves rows for the next run. */
  public void send() {
    senders.values().forEach(WriteBackSender::send);
  }

  public Outcome addTo(PullStep step, Outcome merged) {
    return senders.containsKey(step) ? senders.get(step).addTo(merged) : merged;
  }
}
