package rds.request;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import org.springframework.util.ConcurrentReferenceHashMap;
import rds.Failure;
import rds.Progress;
import rds.capture.ChangeProbe;
import rds.capture.ChangeWatcher;
import rds.capture.WakeUpRate;
import rds.database.Databases;
import rds.database.ReplicatedWrites;
import rds.database.SqlErrors;
import rds.merge.outcome.Outcome;
import rds.merge.record.Recorder;
import rds.remote.DocumentSource;
import rds.remote.HttpCalls;
import rds.remote.RemoteClient;
import rds.remote.Remotes;
import rds.request.context.RunContext;
import rds.request.fetch.RunHints;
import rds.spill.SpoolFile;
import rds.task.Contents;
import rds.task.RequestTask;
import rds.task.SendStep;

/** Runs request tasks. One serves a whole site, from any number of threads. */
public final class Requester implements AutoCloseable {
  private final Databases databases;
  private final Contents contents;
  private final RemoteClient client;
  private final Path scratch;
  private final TransactionHistory history;
  private final ChangeWatcher watcher = new ChangeWatcher(new WakeUpRate());
  private final Map<RequestTask, RunHints> hints = new ConcurrentReferenceHashMap<>();

  /** Keeps downloads, and hints that make later runs cheaper, in the {@code scratch} folder. */
  public Requester(Databases databases, Contents contents, Remotes remotes, Path scratch) {
    this(databases, contents, remotes, scratch, TransactionHistory.NONE);
  }

  /** The same, and enters in the history the keys that rows get by being written back. */
  public Requester(
      Databases databases,
      Contents contents,
      Remotes remotes,
      Path scratch,
      TransactionHistory history) {
    this.history = history;
    this.databases = databases;
    this.contents = contents;
    this.client = new RemoteClient(remotes, scratch);
    this.scratch = scratch;
  }

  /** Runs the task whole or not at all. A failure is in the report, and is never thrown. */
  public Report run(RequestTask task, RunOptions options, Progress progress) {
    return run(task, options, Recorder.NONE, progress);
  }

  /** The same, and tells the recorder of each row that changes. */
  public Report run(RequestTask task, RunOptions options, Recorder recorder, Progress progress) {
    return run(task, options, recorder, client, progress);
  }

  /** The same, with documents that come by another way than this site's own requests. */
  public Report run(
      RequestTask task,
      RunOptions options,
      Recorder recorder,
      DocumentSource documents,
      Progress progress) {
    if (task.steps().stream().anyMatch(SendStep.class::isInstance)) {
      throw new IllegalArgumentException("A task with <SendTable> is for a Pusher to run.");
    }
    long start = System.nanoTime();
    try (HttpCalls http = new HttpCalls(documents, progress)) {
      boolean commits = options.mode() == RunOptions.Mode.APPLY;
      boolean verifies = options.mode() == RunOptions.Mode.VERIFY;
      Set<String> warnings = new LinkedHashSet<>();
      RunContext context =
          new RunContext(
              task,
              task.steps(),
              commits,
              verifies,
              options.from(),
              progress,
              databases,
              contents,
              http,
              scratch,
              new SpoolFile(scratch),
              warnings::add);
      RequestRun run = new RequestRun(context, options);
      RunHints last = commits ? hints.remove(task) : null;
      Failure failure = null;
      try {
        run.on(databases.named(task.database()), recorder, history, last)
            .ifPresent(next -> hints.put(task, next));
      } catch (DataAccessException e) {
        failure = SqlErrors.failure(progress.doing() + " failed in the database", e);
      } catch (Failure e) {
        failure = e;
      }
      long millis = Duration.ofNanos(System.nanoTime() - start).toMillis();
      // A stop cannot take back a write that may have reached a shared schema's log.
      if (failure != null && !(failure instanceof ReplicatedWrites.Trouble)) {
        failure = progress.stopped().map(Failure::failed).orElse(failure);
      }
      List<Outcome> steps =
          failure == null ? run.outcomes() : run.outcomes().stream().map(Outcome::undone).toList();
      return new Report(
          failure,
          http.bytes(),
          millis,
          steps,
          Stream.concat(warnings.stream(), run.warnings()).toList());
    }
  }

  /**
   * Waits on the sources of the task's last run here, and on the tracked tables that it sends.
   *
   * @return true when it is time to run again, false after a quiet while, and empty at once if that
   *     run failed or left nothing to wait on
   */
  public Optional<Boolean> awaitChange(RequestTask task, Progress progress) {
    return Optional.ofNullable(hints.get(task))
        .map(
            last ->
                last.await(
                    client,
                    time -> watcher.await(databases.named(task.database()), last.probes(), time),
                    progress));
  }

  /** Has {@link #awaitChange} wait on just these probes, for a task that others run. */
  public void watch(RequestTask task, List<ChangeProbe> probes) {
    RunHints.watching(Optional.empty(), probes, false)
        .ifPresentOrElse(next -> hints.put(task, next), () -> hints.remove(task));
  }

  @Override
  public void close() {
    watcher.close();
    client.close();
  }
}
