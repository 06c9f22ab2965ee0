package rds.site.runs;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentReferenceHashMap;
import rds.Progress;
import rds.merge.record.Recorder;
import rds.push.Pusher;
import rds.request.Report;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.request.TransactionHistory;
import rds.site.Site;
import rds.site.journal.DatabaseOrigins;
import rds.site.tasks.Document;
import rds.task.RequestTask;
import rds.task.TaskXml;

/** The work of a site's request tasks, on its own databases and remotes, and with its journal. */
final class TaskRuns implements AutoCloseable {
  private final Site site;
  private final TransactionHistory ledger;
  private final Map<String, RequestTask> parsed = new ConcurrentReferenceHashMap<>();
  private @Nullable Requester requester;

  TaskRuns(Site site, TransactionHistory ledger) {
    this.site = site;
    this.ledger = ledger;
  }

  Report perform(RunRequest order, long run, Progress progress) {
    RequestTask task = parsed.computeIfAbsent(order.xml(), TaskXml::request);
    Pusher pusher =
        new Pusher(
            requester(), site.databases(), site.documents(), site.remotes(), site.home().scratch());
    return journalled(
        order,
        run,
        task.database(),
        recorder -> pusher.run(task, order.options(), recorder, progress));
  }

  /** Only a run that applies its changes is journalled. */
  Report journalled(RunRequest order, long run, String database, Function<Recorder, Report> work) {
    DatabaseOrigins origins = site.origins();
    return order.options().mode() == RunOptions.Mode.APPLY
        ? site.journal()
            .recorded(run, () -> origins.origin(order.name(), origins.reach(database), false), work)
        : work.apply(Recorder.NONE);
  }

  Optional<Boolean> awaitChange(Document task, Progress progress) {
    return requester().awaitChange(parsed.computeIfAbsent(task.xml(), TaskXml::request), progress);
  }

  private synchronized Requester requester() {
    if (requester == null) {
      requester =
          new Requester(
              site.databases(), site.documents(), site.remotes(), site.home().scratch(), ledger);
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
