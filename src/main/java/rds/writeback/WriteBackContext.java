package rds.writeback;

import java.nio.file.Path;
import java.util.List;
import rds.Progress;
import rds.database.Database;
import rds.remote.HttpCalls;
import rds.task.Contents;
import rds.task.RequestTask;

/** What the sending side takes from its run. In a dry run, {@code commits} is false. */
public record WriteBackContext(
    RequestTask task,
    List<RequestTask.Step> steps,
    boolean commits,
    Database database,
    long lock,
    WriteBackHistory history,
    Progress progress,
    Contents contents,
    HttpCalls http,
    Path scratch) {}
