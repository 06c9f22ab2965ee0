package rds.writeback;

import java.util.LinkedHashMap;
import java.util.Map;
import rds.database.Database;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.request.RequestRun;
import rds.request.RunOptions;
import rds.request.TransactionHistory;
import rds.task.PullStep;
import rds.task.RequestTask;

/**
 * A run's {@code WriteBack} steps. New rows leave after the run has committed, when {@code MatchOn}
 * has claimed those that the source has already, and parents go before their children.
 */
public final class WriteBackSteps {
  private final RequestRun.Setting setting;
  private final TransactionHistory ledger;
  private final Map<PullStep, WriteBackSender> couriers = new LinkedHashMap<>();

  public WriteBackSteps(RequestRun.Setting setting, TransactionHistory ledger) {
    this.setting = setting;
    this.ledger = ledger;
  }

  /** Links what an earlier run sent and never heard of, which would else come back as twins. */
  public void settle(Database database) {
    if (setting.options().mode() == RunOptions.Mode.VERIFY) {
      return;
    }
    for (RequestTask.Step step : setting.task().steps()) {
      if (step instanceof PullStep pull && pull.ownIds().writeBack()) {
        WriteBackSender.of(pull, setting, database, ledger)
            .ifPresent(courier -> couriers.put(pull, courier));
      }
    }
    if (setting.options().from() == null) {
      couriers.values().forEach(WriteBackSender::settle);
    }
  }

  /** Called in the run's transaction, once its steps are done. */
  public void review(Session session) {
    for (WriteBackSender courier : couriers.values()) {
      if (setting.options().mode() == RunOptions.Mode.APPLY) {
        courier.requireSettled(session);
      } else if (setting.options().from() == null) {
        courier.preview(session);
      }
    }
  }

  /** Called after the commit, so a failure only leaves rows for the next run. */
  public void send() {
    if (setting.options().mode() == RunOptions.Mode.APPLY && setting.options().from() == null) {
      couriers.values().forEach(WriteBackSender::send);
    }
  }

  public Outcome addTo(PullStep step, Outcome merged) {
    return couriers.containsKey(step) ? couriers.get(step).addTo(merged) : merged;
  }
}
