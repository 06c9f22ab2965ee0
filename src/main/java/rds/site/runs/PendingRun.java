package rds.site.runs;

import rds.Progress;
import rds.request.Report;
import rds.site.history.RunRecord;

/** A run that waits to be made: what the history calls it, and its work. */
public record PendingRun(RunRecord.Kind kind, RunRequest request, Work work) {
  /** Does the run with this id, whole or not at all. A failure may be thrown, or reported. */
  public interface Work {
    Report perform(long run, Progress progress);
  }

  /** A sync, dry run or verify, as the request says. */
  public PendingRun(RunRequest request, Work work) {
    this(RunRecord.Kind.of(request.options().mode()), request, work);
  }
}
