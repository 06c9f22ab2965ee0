package rds.site.runs;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.Failure;
import rds.Progress;
import rds.database.ReplicatedWrites;
import rds.merge.record.Recorder;
import rds.request.Report;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.request.RunOptions.Mode;
import rds.request.TransactionHistory;
import rds.site.history.RunDetail;
import rds.site.history.RunRecord;
import rds.site.history.RunRecord.Status;
import rds.site.store.FailureText;
import rds.site.store.Locks;
import rds.site.store.Setting;
import rds.site.store.Settings;
import rds.site.tasks.Document;
import rds.site.tasks.Documents;
import rds.site.tasks.Timetable;

/** Runs request tasks, one run of a task at a time, and keeps their history. */
public final class Runner implements TransactionHistory {
  private static final Logger log = LoggerFactory.getLogger(Runner.class);

  /** One run in so many trims the history, since a site that only runs commands has no chores. */
  private static final int TRIM_EVERY = 100;

  private final Settings settings;
  private final Documents documents;
  private final Timetable timetable;
  private final RunLog runs;
  private final Locks locks;
  private final TaskRuns tasks;
  private final Set<RunMonitor> monitors = ConcurrentHashMap.newKeySet();
  private volatile Consumer<RunRecord> listener = run -> {};

  private boolean stopping;

  private record Started(
      PendingRun pending, RunLog.Begun begun, Progress progress, RunMonitor monitor) {}

  public Runner(
      Settings settings,
      Documents documents,
      Timetable timetable,
      RunLog runs,
      Locks locks,
      TaskRuns tasks) {
    this.settings = settings;
    this.documents = documents;
    this.timetable = timetable;
    this.runs = runs;
    this.locks = locks;
    this.tasks = tasks;
    String lost = "This node lost touch with the site's store, and rolled the run back.";
    locks.onLoss(() -> monitors.forEach(monitor -> monitor.cancel(Failure.passing(lost, null))));
  }

  /** Runs on this thread. A failure is in the result. */
  public RunDetail run(RunRequest request, Progress progress) {
    return run(pending(request), progress);
  }

  public RunDetail run(PendingRun pending, Progress progress) {
    return finish(begin(pending, progress, () -> true).orElseThrow());
  }

  /** Runs a stored task on this thread if it is due. If several nodes ask, only one runs it. */
  public void runIfDue(long task) {
    // A timer may wake a moment early.
    BooleanSupplier due = () -> timetable.isDueBy(task, Instant.now().plusMillis(100));
    documents
        .find(Document.Kind.REQUEST, task)
        .map(found -> pending(RunRequest.of(found, RunOptions.APPLY, "schedule")))
        .flatMap(pending -> begin(pending, new Progress(), due))
        .ifPresent(this::finish);
  }

  /** See {@link RunLog#catchUp}. */
  public void catchUp() {
    runs.catchUp();
  }

  /** Runs on a new thread, and answers at once with the run's id. */
  public long start(RunRequest request) {
    return start(pending(request));
  }

  public long start(PendingRun pending) {
    Started started = begin(pending, new Progress(), () -> true).orElseThrow();
    new Thread(() -> finish(started), "run-" + started.begun().run().id()).start();
    return started.begun().run().id();
  }

  /** The run of a request task. */
  public PendingRun pending(RunRequest request) {
    return new PendingRun(request, (id, progress) -> tasks.perform(request, id, progress, this));
  }

  /** Makes each of these transactions a run of its own, in the history and the journal. */
  @Override
  public Report enter(
      TransactionHistory.Title title, Progress progress, Function<Recorder, Report> work) {
    RunRequest request =
        new RunRequest(null, title.name(), title.name(), title.options(), title.starter());
    AtomicReference<Report> report = new AtomicReference<>();
    PendingRun.Work journalled =
        (id, any) -> {
          report.set(tasks.journalled(request, id, title.database(), work));
          return requireNonNull(report.get());
        };
    Failure failure = run(new PendingRun(request, journalled), progress).run().failure();
    return Objects.requireNonNullElseGet(
        report.get(), () -> failed(Failure.failed(requireNonNull(failure).getMessage(), failure)));
  }

  @Override
  public void supersede(String name) {
    runs.cancelElsewhere(name, "a later push from the same account");
  }

  /** See {@link Requester#awaitChange}. */
  public Optional<Boolean> awaitChange(Document task, Progress progress) {
    return tasks.awaitChange(task, progress, this);
  }

  /** The listener hears of each run that ends in this process. */
  public void onEnd(Consumer<RunRecord> listener) {
    this.listener = listener;
  }

  /** Starts no more runs, gives those under way this long, and then rolls them back. */
  public void stop(Duration grace) {
    synchronized (this) {
      stopping = true;
    }
    Instant deadline = Instant.now().plus(grace);
    for (RunMonitor monitor : monitors) {
      if (!monitor.awaitEnd(deadline)) {
        monitor.cancel(Failure.passing("RDS was stopped, and rolled the run back.", null));
      }
    }
    monitors.forEach(monitor -> monitor.awaitEnd(deadline.plusSeconds(10)));
  }

  private synchronized Optional<Started> begin(
      PendingRun pending, Progress progress, BooleanSupplier wanted) {
    if (stopping) {
      throw Failure.passing("RDS is stopping. Run the task once it is back.", null);
    }
    Duration limit = settings.duration(Setting.RUN_TIMEOUT);
    return runs.begin(pending, wanted)
        .map(
            begun -> {
              RunMonitor monitor = new RunMonitor(runs, begun.run().id(), progress, limit);
              monitors.add(monitor);
              monitor.start();
              return new Started(pending, begun, progress, monitor);
            });
  }

  private RunDetail finish(Started started) {
    try (RunMonitor monitor = started.monitor()) {
      Report report = attempt(started);
      Failure cancelled =
          report.failure() == null
                  || report.failure() instanceof ReplicatedWrites.Trouble
                  || report.failure().kind() == Failure.Kind.UNFINISHED
              ? null
              : monitor.cancelled().orElse(null);
      RunDetail ended =
          runs.end(
              started.begun(),
              cancelled == null ? status(report, started.pending().request()) : Status.CANCELLED,
              new Report(
                  cancelled == null ? monitor.withCure(report.failure()) : cancelled,
                  report.bytes(),
                  monitor.millis(),
                  report.steps(),
                  report.warnings()));
      listener.accept(ended.run());
      return ended;
    } finally {
      monitors.remove(started.monitor());
    }
  }

  /** The lock on the XML keeps a stored task from running beside the file that it came from. */
  @SuppressWarnings("try") // The locks are only held.
  private Report attempt(Started started) {
    RunRequest request = started.pending().request();
    Progress progress = started.progress();

    try (Locks.Held byName = locks.awaitTask(request.name(), progress);
        Locks.Held byText = locks.await("text " + request.xml(), Locks.waitingForRun(progress))) {
      long run = started.begun().run().id();
      if (run % TRIM_EVERY == 0) {
        runs.history.forget(Instant.now().minus(settings.duration(Setting.KEEP_RUNS)));
      }
      return started.pending().work().perform(run, progress);
    } catch (Failure failure) {
      return failed(failure);
    } catch (RuntimeException | Error e) {
      log.error("Run {} met an unforeseen fault", started.begun().run().id(), e);
      return failed(FailureText.explain(e));
    }
  }

  private static Report failed(Failure failure) {
    return new Report(failure, 0, 0, List.of(), List.of());
  }

  private static Status status(Report report, RunRequest request) {
    boolean differs =
        request.options().mode() == Mode.VERIFY
            && report.steps().stream().anyMatch(step -> step.changed() > 0);
    return switch (report.status()) {
      case OK -> differs ? Status.PARTIAL : Status.OK;
      case PARTIAL -> Status.PARTIAL;
      case FAILED -> Status.FAILED;
    };
  }
}
