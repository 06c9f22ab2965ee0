package rds.site.runs;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentReferenceHashMap;
import rds.Progress;
import rds.merge.record.Recorder;
import rds.push.Pusher;
import rds.remote.Remotes;
import rds.request.Report;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.request.TransactionHistory;
import rds.site.databases.SiteDatabases;
import rds.site.journal.DatabaseOrigins;
import rds.site.journal.SiteJournal;
import rds.site.tasks.Document;
import rds.task.Contents;
import rds.task.RequestTask;
import rds.task.TaskXml;

/** The work of a site's request tasks, on its own databases and remotes, and with its journal. */
public final class TaskRuns implements AutoCloseable {
  private final SiteDatabases databases;
  private final Contents contents;
  private final Remotes remotes;
  private final SiteJournal journal;
  private final Path scratch;
  private final Map<String, RequestTask> parsed = new ConcurrentReferenceHashMap<>();
  private @Nullable Requester requester;

  public TaskRuns(
      SiteDatabases databases,
      Contents contents,
      Remotes remotes,
      SiteJournal journal,
      Path scratch) {
    this.databases = databases;
    this.contents = contents;
    this.remotes = remotes;
    this.journal = journal;
    this.scratch = scratch;
  }

  Report perform(RunRequest request, long run, Progress progress, TransactionHistory history) {
    RequestTask task =
        request.fromOptions()
            ? TaskXml.command(request.xml())
            : parsed.computeIfAbsent(request.xml(), TaskXml::request);
    Pusher pusher = new Pusher(requester(history), databases, contents, remotes, scratch);
    return journalled(
        request,
        run,
        task.database(),
        recorder -> pusher.run(task, request.options(), recorder, progress));
  }

  /** Only a run that applies its changes is journalled. */
  Report journalled(
      RunRequest request, long run, String database, Function<Recorder, Report> work) {
    DatabaseOrigins origins = journal.origins;
    return request.options().mode() == RunOptions.Mode.APPLY
        ? journal.recorded(
            run, () -> origins.origin(request.name(), origins.resolve(database), false), work)
        : work.apply(Recorder.NONE);
  }

  Optional<Boolean> awaitChange(Document task, Progress progress, TransactionHistory history) {
    return requester(history)
        .awaitChange(parsed.computeIfAbsent(task.xml(), TaskXml::request), progress);
  }

  private synchronized Requester requester(TransactionHistory history) {
    if (requester == null) {
      requester = new Requester(databases, contents, remotes, scratch, history);
    }
    return requester;
  }

  @Override
  public synchronized void close() {
    if (requester != null) {
      requester.close();
    }
  }
}
