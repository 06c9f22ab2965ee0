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
import rds.site.Site;
import rds.site.history.RunDetail;
import rds.site.history.RunRecord;
import rds.site.history.RunRecord.Status;
import rds.site.store.FailureText;
import rds.site.store.Locks;
import rds.site.store.NameRules;
import rds.site.store.Setting;
import rds.site.tasks.Document;

/** Runs request tasks, one run of a task at a time, and keeps their history. */
public final class Runner implements TransactionHistory {
  private static final Logger log = LoggerFactory.getLogger(Runner.class);

  /** One run in so many trims the history, since a site that only runs commands has no chores. */
  private static final int TRIM_EVERY = 100;

  private final Site site;
  private final RunLog runs;
  private final Locks locks;
  private final TaskRuns syncs;
  private final Set<RunMonitor> watches = ConcurrentHashMap.newKeySet();
  private volatile Consumer<RunRecord> listener = run -> {};

  private boolean stopping;

  private record Started(
      PendingRun errand, RunLog.Begun begun, Progress progress, RunMonitor watch) {}

  public Runner(Site site, RunLog runs, Locks locks) {
    this.site = site;
    this.runs = runs;
    this.locks = locks;
    this.syncs = new TaskRuns(site, this);
    locks.onLoss(
        () ->
            watches.forEach(
                watch ->
                    watch.cancel(
                        Failure.passing(
                            "This node lost touch with the site's store, and rolled the run back.",
                            null))));
  }

  /** Runs on this thread. A failure is in the result. */
  public RunDetail run(RunRequest order, Progress progress) {
    return run(errand(order), progress);
  }

  public RunDetail run(PendingRun errand, Progress progress) {
    return finish(begin(errand, progress, () -> true).orElseThrow());
  }

  /** Runs a stored task on this thread if it is due. Of all who ask, on any node, one gets to. */
  public void runIfDue(long task) {
    // A timer may wake a moment early.
    BooleanSupplier due =
        () ->
            site.timetable()
                .of(task)
                .filter(now -> now.isDueBy(Instant.now().plusMillis(100)))
                .isPresent();
    site.documents()
        .find(Document.Kind.REQUEST, task)
        .flatMap(
            found ->
                begin(
                    errand(RunRequest.of(found, RunOptions.APPLY, "schedule")),
                    new Progress(),
                    due))
        .ifPresent(this::finish);
  }

  /**
   * Brings the history up to date with runs whose end is not in it, such as those of a process that
   * died.
   */
  public void catchUp() {
    runs.catchUp();
  }

  /** Runs on a new thread, and answers at once with the run's id. */
  public long start(RunRequest order) {
    return start(errand(order));
  }

  public long start(PendingRun errand) {
    Started started = begin(errand, new Progress(), () -> true).orElseThrow();
    new Thread(() -> finish(started), "run-" + started.begun().run().id()).start();
    return started.begun().run().id();
  }

  /** The run of a request task. */
  public PendingRun errand(RunRequest order) {
    return new PendingRun(order, (id, progress) -> syncs.perform(order, id, progress));
  }

  /** Makes each of these transactions a run of its own, in the history and the journal. */
  @Override
  public Report enter(
      TransactionHistory.Title title, Progress progress, Function<Recorder, Report> work) {
    RunRequest order =
        new RunRequest(null, title.name(), title.name(), title.options(), title.starter());
    AtomicReference<Report> report = new AtomicReference<>();
    RunRecord run =
        run(
                new PendingRun(
                    order,
                    (id, any) -> {
                      report.set(syncs.journalled(order, id, title.database(), work));
                      return requireNonNull(report.get());
                    }),
                progress)
            .run();
    return Objects.requireNonNullElseGet(
        report.get(),
        () ->
            new Report(
                Failure.failed(String.valueOf(run.error()), requireNonNull(run.failure())),
                0,
                0,
                List.of(),
                List.of()));
  }

  @Override
  public void supersede(String name) {
    runs.cancelElsewhere(name, "a later push from the same account");
  }

  /** See {@link Requester#awaitChange}. */
  public Optional<Boolean> awaitChange(Document task, Progress progress) {
    return syncs.awaitChange(task, progress);
  }

  /** Names the one who hears of each run that ends in this process. */
  public void onEnd(Consumer<RunRecord> listener) {
    this.listener = listener;
  }

  /** Starts no more runs, gives those under way this long, and then rolls them back. */
  public void stop(Duration grace) {
    synchronized (this) {
      stopping = true;
    }
    Instant deadline = Instant.now().plus(grace);
    for (RunMonitor watch : watches) {
      if (!watch.awaitEnd(deadline)) {
        watch.cancel(Failure.passing("RDS was stopped, and rolled the run back.", null));
      }
    }
    watches.forEach(watch -> watch.awaitEnd(deadline.plusSeconds(10)));
  }

  public void close() {
    syncs.close();
  }

  private synchronized Optional<Started> begin(
      PendingRun errand, Progress progress, BooleanSupplier wanted) {
    if (stopping) {
      throw Failure.passing("RDS is stopping. Run the task once it is back.", null);
    }
    Duration limit = site.settings().duration(Setting.RUN_TIMEOUT);
    return runs.begin(errand, wanted)
        .map(
            begun -> {
              RunMonitor watch = new RunMonitor(runs, begun.run().id(), progress, limit);
              watches.add(watch);
              watch.start();
              return new Started(errand, begun, progress, watch);
            });
  }

  private RunDetail finish(Started started) {
    try (RunMonitor watch = started.watch()) {
      Report report = attempt(started);
      Failure cancelled =
          report.failure() == null
                  || report.failure() instanceof ReplicatedWrites.Trouble
                  || report.failure().kind() == Failure.Kind.UNFINISHED
              ? null
              : watch.cancelled().orElse(null);
      RunDetail ended =
          runs.end(
              started.begun(),
              cancelled == null ? status(report, started.errand().order()) : Status.CANCELLED,
              new Report(
                  cancelled == null ? watch.withCure(report.failure()) : cancelled,
                  report.bytes(),
                  watch.millis(),
                  report.steps(),
                  report.warnings()));
      listener.accept(ended.run());
      return ended;
    } finally {
      watches.remove(started.watch());
    }
  }

  /** The second lock makes a stored task and the file that it came from one task. */
  @SuppressWarnings("try") // The locks are only held.
  private Report attempt(Started started) {
    RunRequest order = started.errand().order();
    Progress progress = started.progress();

    try (Locks.Held byName = awaitTurn(locks, order.name(), progress);
        Locks.Held byText = locks.await("text " + order.xml(), waiting(progress))) {
      long run = started.begun().run().id();
      if (run % TRIM_EVERY == 0) {
        site.runs().forget(Instant.now().minus(site.settings().duration(Setting.KEEP_RUNS)));
      }
      return started.errand().work().perform(run, progress);
    } catch (Failure failure) {
      return new Report(failure, 0, 0, List.of(), List.of());
    } catch (RuntimeException | Error e) {
      log.error("Run {} met an unforeseen fault", started.begun().run().id(), e);
      return new Report(FailureText.explain(e), 0, 0, List.of(), List.of());
    }
  }

  /** Waits until no run of the task with this name is under way, and keeps others from starting. */
  public static Locks.Held awaitTurn(Locks locks, String task, Progress progress) {
    return locks.await("task " + NameRules.folded(task), waiting(progress));
  }

  private static Runnable waiting(Progress progress) {
    return () -> progress.begin("Waiting for another run of this task");
  }

  private static Status status(Report report, RunRequest order) {
    boolean differs =
        order.options().mode() == Mode.VERIFY
            && report.steps().stream().anyMatch(step -> step.changed() > 0);
    return switch (report.status()) {
      case OK -> differs ? Status.PARTIAL : Status.OK;
      case PARTIAL -> Status.PARTIAL;
      case FAILED -> Status.FAILED;
    };
  }
}
