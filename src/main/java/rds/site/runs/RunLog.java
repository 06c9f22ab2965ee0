package rds.site.runs;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Progress;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.request.Report;
import rds.site.history.RunDetail;
import rds.site.history.RunHistory;
import rds.site.history.RunRecord;
import rds.site.store.Locks;
import rds.site.store.Store;
import rds.site.tasks.Timetable;

/** Enters runs in the history as they begin and end, and notices those whose process died. */
public final class RunLog {
  private static final String INTERRUPTED =
      "The process ended in mid-run. A run takes effect whole or not at all, so run the task again.";

  final RunHistory history;
  private final Store store;
  private final Locks locks;
  private final Timetable timetable;
  private final Supplier<@Nullable String> node;
  private final Queue<Ending> unrecorded = new ConcurrentLinkedQueue<>();

  /** A run that counts as alive while its lock is held. */
  record Begun(RunRecord run, Locks.Held alive) {}

  private record Ending(RunDetail detail, Locks.Held alive) {}

  public RunLog(Store store, Locks locks, Timetable timetable, Supplier<@Nullable String> node) {
    this.store = store;
    this.history = new RunHistory(store);
    this.locks = locks;
    this.timetable = timetable;
    this.node = node;
  }

  /** Begins a run if it is still wanted. No other run begins or ends between the two. */
  Optional<Begun> begin(PendingRun pending, BooleanSupplier wanted) {
    List<Locks.Held> taken = new ArrayList<>();
    try {
      return store.transaction(
          () -> {
            if (!wanted.getAsBoolean()) {
              return Optional.empty();
            }
            RunRecord run = insert(pending);
            taken.add(locks.attempt(run.id()).orElseThrow());
            return Optional.of(new Begun(run, taken.get(0)));
          });
    } catch (RuntimeException e) {
      // The commit has failed, as on a full disk, and the next run may get the same id.
      taken.forEach(Locks.Held::close);
      throw e;
    }
  }

  private RunRecord insert(PendingRun pending) {
    return store
        .first(
            """
            INSERT INTO runs (task, name, kind, starter, node, status, started)
            VALUES ((SELECT id FROM documents WHERE id = ?), ?, ?, ?, ?, 'RUNNING', ?)
            RETURNING *
            """,
            RunRecord::read,
            pending.request().task(),
            pending.request().name(),
            pending.kind(),
            pending.request().starter(),
            node.get(),
            Instant.now())
        .orElseThrow();
  }

  /** Publishes a run's progress, and answers who has cancelled it, if anyone. */
  Optional<String> report(long run, Progress progress) {
    return store
        .first(
            "UPDATE runs SET doing = ?, received = ?, millis = ? - started"
                + " WHERE id = ? AND status = 'RUNNING' RETURNING coalesce(cancelled_by, '')",
            (row, n) -> row.getString(1),
            progress.doing(),
            progress.rows(),
            Instant.now(),
            run)
        .filter(by -> !by.isEmpty());
  }

  /** Asks the runs of this name on other nodes to stop. */
  void cancelElsewhere(String name, String by) {
    if (node.get() != null) {
      String sql =
          "UPDATE runs SET cancelled_by = ? WHERE status = 'RUNNING' AND name = ? AND node <> ?";
      store.update(sql, by, name, node.get());
    }
  }

  /**
   * Records a run's end. What the run did is done, so a store that fails now only adds a warning,
   * and is tried again for as long as this process lives.
   */
  RunDetail end(Begun begun, RunRecord.Status status, Report report) {
    RunDetail detail = ended(begun.run(), status, report);
    try {
      record(detail);
    } catch (Failure e) {
      unrecorded.add(new Ending(detail, begun.alive()));
      String warning = "The history may show this run as interrupted. " + e.getMessage();
      return new RunDetail(
          detail.run(),
          detail.steps(),
          Stream.concat(detail.warnings().stream(), Stream.of(warning)).toList());
    }
    begun.alive().close();
    return detail;
  }

  /** Records the ends that the store refused at the time, and runs whose process died. */
  synchronized void catchUp() {
    for (Ending ending; (ending = unrecorded.peek()) != null; unrecorded.remove()) {
      record(ending.detail());
      ending.alive().close();
    }
    for (RunRecord run :
        store.list("SELECT * FROM runs WHERE status = 'RUNNING' ORDER BY id", RunRecord::read)) {
      Optional<Locks.Held> dead = locks.attempt(run.id());
      if (dead.isPresent()) {
        dead.get().close();
        Failure failure = Failure.passing(INTERRUPTED, null);
        Report report = new Report(failure, 0, run.millis(), List.of(), List.of());
        record(ended(run, RunRecord.Status.INTERRUPTED, report));
      }
    }
  }

  private static RunDetail ended(RunRecord run, RunRecord.Status status, Report report) {
    return new RunDetail(run.ended(status, report), report.steps(), report.warnings());
  }

  /** A run that was wrongly marked as interrupted is corrected, but not its timetable. */
  private void record(RunDetail detail) {
    RunRecord run = detail.run();
    store.atomically(
        () -> {
          if (replace(RunRecord.Status.RUNNING, run)) {
            insertDetail(detail);
            // A run that a stopping process broke off leaves its task due, for the next start.
            boolean brokenOff =
                run.status() == RunRecord.Status.CANCELLED && run.failedTransiently();
            if (run.task() != null && run.kind() == RunRecord.Kind.SYNC && !brokenOff) {
              timetable.ended(run.task(), detail);
            }
          } else if ((run.failure() == null || run.changed() > 0)
              && replace(RunRecord.Status.INTERRUPTED, run)) {
            insertDetail(detail);
          }
        });
  }

  private boolean replace(RunRecord.Status old, RunRecord run) {
    Failure failure = run.failure();
    return store.update(
            """
            UPDATE runs SET status = ?, millis = ?, bytes = ?, received = ?, changed = ?,
              error_kind = ?, error = ?, cure = ?
            WHERE id = ? AND status = ?
            """,
            run.status(),
            run.millis(),
            run.bytes(),
            run.received(),
            run.changed(),
            failure == null ? null : failure.kind(),
            run.error(),
            failure == null ? null : failure.cure().orElse(null),
            run.id(),
            old)
        > 0;
  }

  private void insertDetail(RunDetail detail) {
    long run = detail.run().id();
    for (int i = 0; i < detail.steps().size(); i++) {
      insertDetail(run, i, detail.steps().get(i));
    }
    if (detail.steps().stream().anyMatch(step -> !step.moreBadRows().blocks().isEmpty())) {
      forgetBadRows(detail.run().name());
    }
    for (String warning : detail.warnings()) {
      store.update("INSERT INTO run_warnings (run, warning) VALUES (?, ?)", run, warning);
    }
  }

  private void insertDetail(long run, int number, Outcome step) {
    store.update(
        "INSERT INTO run_steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        run,
        number,
        step.table(),
        step.received(),
        step.inserted(),
        step.updated(),
        step.deleted(),
        step.duplicates(),
        step.skipped(),
        step.linked(),
        step.sent(),
        step.pushed());
    for (RowNote note : step.rows()) {
      String sql = "INSERT INTO run_rows (run, step, kind, row_key, detail) VALUES (?, ?, ?, ?, ?)";
      store.update(sql, run, number, note.kind(), note.key(), note.detail());
    }
    List<byte[]> blocks = step.moreBadRows().blocks();
    for (int block = 0; block < blocks.size(); block++) {
      store.update(
          "INSERT INTO run_bad_rows VALUES (?, ?, ?, ?)", run, number, block, blocks.get(block));
    }
  }

  /** A task meets the same bad rows at every run, so its older runs keep only their examples. */
  private void forgetBadRows(String task) {
    store.update(
        """
        WITH long_lists AS (SELECT DISTINCT run FROM run_bad_rows JOIN runs ON id = run WHERE name = ?)
        DELETE FROM run_bad_rows WHERE run IN (SELECT run FROM long_lists)
          AND run NOT IN (SELECT run FROM long_lists ORDER BY run DESC LIMIT 20)
        """,
        task);
  }
}
