package rds.writeback;

import java.util.List;
import java.util.function.Function;
import rds.Progress;
import rds.merge.outcome.Outcome;
import rds.merge.record.Recorder;

/** The site's history and journal, in which write-back's transactions stand beside the runs. */
public interface WriteBackHistory {
  /** Does the work, which commits through the recorder. A failure is thrown. */
  void enterWriteBack(
      String name,
      String starter,
      String database,
      Progress progress,
      Function<Recorder, List<Outcome>> work);
}
