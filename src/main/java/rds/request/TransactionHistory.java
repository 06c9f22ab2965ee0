package rds.request;

import java.util.List;
import java.util.function.Function;
import rds.Progress;
import rds.merge.outcome.Outcome;
import rds.merge.record.Recorder;
import rds.writeback.WriteBackHistory;

/** Keeps a history and a journal of transactions that are not a request task's own. */
public interface TransactionHistory extends WriteBackHistory {
  /** Keeps nothing. */
  TransactionHistory NONE = (entry, progress, work) -> work.apply(Recorder.NONE);

  /**
   * What a transaction is.
   *
   * @param starter who or what causes it
   */
  record Title(String name, String starter, String database, RunOptions options) {}

  /** Stops the transactions of this name that other nodes of the site have under way. */
  default void supersede(String name) {}

  /** Does the work, which commits through the recorder. A failure may be thrown, or reported. */
  Report enter(Title title, Progress progress, Function<Recorder, Report> work);

  @Override
  default void enterWriteBack(
      String name,
      String starter,
      String database,
      Progress progress,
      Function<Recorder, List<Outcome>> work) {
    Title title = new Title(name, starter, database, RunOptions.APPLY);
    enter(title, progress, recorder -> new Report(null, 0, 0, work.apply(recorder), List.of()))
        .throwFailure();
  }
}
