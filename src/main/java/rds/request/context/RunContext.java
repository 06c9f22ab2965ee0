package rds.request.context;

import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.merge.plan.Mapping;
import rds.protocol.Dataset;
import rds.remote.HttpCalls;
import rds.task.Contents;
import rds.task.PullStep;
import rds.task.RequestTask;

/**
 * What every part of one run works with.
 *
 * @param commits false for a dry run, and for a verification
 * @param savedStream a file to read in place of the steps' URLs
 */
public record RunContext(
    RequestTask task,
    boolean commits,
    boolean verifies,
    @Nullable Path savedStream,
    Progress progress,
    Contents contents,
    HttpCalls http,
    Path scratch,
    Consumer<String> warnings) {
  /** The number of the database lock that keeps two runs of the task apart. */
  public long lock() {
    return StepIds.lock(task);
  }

  public Mapping mapping(PullStep step, @Nullable Dataset dataset) {
    return new Mapping(step, contents, dataset, task.steps());
  }

  public void warn(String warning) {
    warnings.accept(warning);
  }
}
