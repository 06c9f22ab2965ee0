package rds.site.tasks;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.remote.RetryAfter;
import rds.request.RunOptions.Mode;
import rds.site.history.RunDetail;
import rds.site.history.RunRecord;
import rds.site.store.Store;

/** Each request task's schedule, when it is due, and how it has fared. */
public final class Timetable {
  private static final List<Duration> RETRIES =
      List.of(Duration.ofSeconds(3), Duration.ofSeconds(10), Duration.ofSeconds(30));

  private final Store store;

  public Timetable(Store store) {
    this.store = store;
  }

  public List<TaskStatus> all() {
    return select("ORDER BY d.folded");
  }

  public Optional<TaskStatus> of(long task) {
    return select("WHERE t.task = ?", task).stream().findFirst();
  }

  public boolean isDueBy(long task, Instant time) {
    return of(task).filter(status -> status.isDueBy(time)).isPresent();
  }

  /** Notes that a live task has heard from its source that nothing changed. */
  public void postpone(long task) {
    Instant now = Instant.now();
    of(task).ifPresent(status -> setDue(task, status.schedule().next(now, now)));
  }

  /** Keeps a live task from running before the time that its source has asked for. */
  public void defer(long task, Instant until) {
    setDue(task, Optional.of(until));
  }

  /** Notes whether a live task has to ask every minute, since it cannot wait for its source. */
  public void polled(long task, boolean polled) {
    store.update("UPDATE timetable SET polled = ? WHERE task = ?", polled, task);
  }

  public boolean isPolled(long task) {
    return store.number("SELECT count(*) FROM timetable WHERE task = ? AND polled", task) > 0;
  }

  /** The tasks whose XML has changed since their last run, which went wrong. */
  public List<Long> editedSinceFailing() {
    return store.numbers(
        """
        SELECT DISTINCT t.task FROM timetable t JOIN runs r ON r.id = t.last_run
        JOIN versions v ON v.document = t.task AND v.saved > r.started WHERE t.failures > 0
        """);
  }

  /** Adds or updates a task. An unchanged or null schedule leaves its next run where it is. */
  void put(long task, @Nullable Schedule schedule) {
    store.update("INSERT INTO timetable (task) VALUES (?) ON CONFLICT DO NOTHING", task);
    if (schedule != null && !schedule.equals(of(task).orElseThrow().schedule())) {
      Schedule.Cron cron = schedule instanceof Schedule.Cron c ? c : null;
      store.update(
          "UPDATE timetable SET minutes = ?, cron = ?, zone = ?, live = ? WHERE task = ?",
          schedule instanceof Schedule.Every every ? every.minutes() : null,
          cron == null ? null : cron.expression(),
          cron == null ? null : cron.zone().getId(),
          schedule instanceof Schedule.Live,
          task);
      restart(task);
    }
  }

  /** Makes a scheduled task due at once if its last run went wrong, since it may now be mended. */
  public void retry(long task) {
    store.update(
        """
        UPDATE timetable SET due = ? WHERE task = ? AND due IS NOT NULL
          AND EXISTS (SELECT 1 FROM runs WHERE id = last_run AND status <> 'OK')
        """,
        Instant.now(),
        task);
  }

  void restart(long task) {
    of(task).ifPresent(status -> setDue(task, status.schedule().first(Instant.now())));
  }

  /** Takes note of a run's end, and sets when the task is due again. */
  public void ended(long task, RunDetail detail) {
    of(task).ifPresent(status -> ended(status, detail));
  }

  private void ended(TaskStatus task, RunDetail detail) {
    RunRecord run = detail.run();
    if (run.status() == RunRecord.Status.INTERRUPTED
        && task.last() != null
        && task.last().id() > run.id()) {
      return; // The crash was noticed only after a later run.
    }
    Instant now = Instant.now();
    Optional<Instant> next = task.schedule().next(run.started(), now);
    if (run.status() == RunRecord.Status.CANCELLED) {
      store.update("UPDATE timetable SET retrying = FALSE WHERE task = ?", task.id());
      setDue(task.id(), task.schedule().next(now, now));
      return;
    }
    boolean retrying =
        next.isPresent() && run.failedTransiently() && task.failures() < RETRIES.size();
    if (retrying) {
      Instant retry = now.plus(RETRIES.get(task.failures()));
      next = next.map(regular -> regular.isBefore(retry) ? regular : retry);
    }
    Instant asked = RetryAfter.behind(run.failure()).orElse(now);
    next = next.map(planned -> planned.isBefore(asked) ? asked : planned);
    // After a long wait, the retry is no longer one that an alert should wait for.
    retrying &= asked.isBefore(now.plus(Duration.ofMinutes(1)));
    String trouble =
        detail.steps().stream().flatMap(step -> step.troubles().stream()).collect(joining("\n"));
    store.update(
        "UPDATE timetable SET last_run = ?, failures = ?, retrying = ?, trouble = ? WHERE task = ?",
        run.id(),
        run.failure() == null ? 0 : task.failures() + 1,
        retrying,
        trouble.isEmpty() ? null : trouble,
        task.id());
    setDue(task.id(), next);
  }

  private void setDue(long task, Optional<Instant> due) {
    store.update("UPDATE timetable SET due = ? WHERE task = ?", due.orElse(null), task);
  }

  private List<TaskStatus> select(String rest, Object... values) {
    Map<Long, RunRecord> running = new HashMap<>();
    for (RunRecord run :
        store.list("SELECT * FROM runs WHERE status = 'RUNNING' ORDER BY id", RunRecord::read)) {
      if (run.task() != null && run.mode() == Mode.APPLY) {
        running.putIfAbsent(run.task(), run);
      }
    }
    return store.list(
        """
        SELECT d.id AS task_id, d.name AS task_name, d.enabled, t.minutes, t.cron, t.zone, t.due,
          t.live, t.failures, t.retrying, t.trouble, r.*
        FROM timetable t JOIN documents d ON d.id = t.task LEFT JOIN runs r ON r.id = t.last_run
        """
            + rest,
        (row, n) ->
            new TaskStatus(
                row.getLong("task_id"),
                row.getString("task_name"),
                row.getBoolean("enabled"),
                schedule(row),
                row.getBoolean("enabled") ? Store.nullableInstant(row, "due") : null,
                row.getString("status") == null ? null : RunRecord.read(row, n),
                running.get(row.getLong("task_id")),
                row.getInt("failures"),
                row.getBoolean("retrying"),
                row.getString("trouble")),
        values);
  }

  private static Schedule schedule(ResultSet row) throws SQLException {
    if (row.getBoolean("live")) {
      return new Schedule.Live();
    }
    String cron = row.getString("cron");
    if (cron != null) {
      return new Schedule.Cron(cron, ZoneId.of(row.getString("zone")));
    }
    Long minutes = Store.nullableLong(row, "minutes");
    return minutes == null ? new Schedule.OnDemand() : new Schedule.Every(minutes.intValue());
  }
}
