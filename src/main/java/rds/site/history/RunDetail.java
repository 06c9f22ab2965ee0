package rds.site.history;

import java.util.List;
import rds.merge.outcome.Outcome;

/** A run with all that there is to tell of it. */
public record RunDetail(RunRecord run, List<Outcome> steps, List<String> warnings) {
  public boolean running() {
    return run.status() == RunRecord.Status.RUNNING;
  }
}
