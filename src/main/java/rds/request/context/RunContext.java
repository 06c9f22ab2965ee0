package rds.request.context;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.database.Databases;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.merge.twoway.TwoWayStep;
import rds.protocol.Dataset;
import rds.remote.HttpCalls;
import rds.spill.SpoolFile;
import rds.task.Contents;
import rds.task.PullStep;
import rds.task.RequestTask;

/**
 * What every part of one run works with.
 *
 * @param task as it was written
 * @param steps those that the run takes, with a step for each table of a {@code SyncDatabase}
 * @param commits false for a dry run, and for a verification
 * @param savedStream a file to read in place of the steps' URLs
 * @param comparisons where the comparisons of all tables keep their keys
 */
public record RunContext(
    RequestTask task,
    List<RequestTask.Step> steps,
    boolean commits,
    boolean verifies,
    @Nullable Path savedStream,
    Progress progress,
    Databases databases,
    Contents contents,
    HttpCalls http,
    Path scratch,
    SpoolFile comparisons,
    Consumer<String> warnings) {
  /** The number of the database lock that keeps two runs of the task apart. */
  public long lock() {
    return StepIds.lock(task);
  }

  public Mapping mapping(PullStep step, @Nullable Dataset dataset) {
    return new Mapping(step, contents, dataset, steps);
  }

  /** Whether the run merges the step by its base. A verification only compares the two tables. */
  public boolean syncsBothWays(PullStep step, MergeTarget target) {
    return !verifies && TwoWayStep.applies(step, target.table(), steps);
  }

  public RunContext with(List<RequestTask.Step> others) {
    return new RunContext(
        task,
        others,
        commits,
        verifies,
        savedStream,
        progress,
        databases,
        contents,
        http,
        scratch,
        comparisons,
        warnings);
  }

  public void warn(String warning) {
    warnings.accept(warning);
  }
}
