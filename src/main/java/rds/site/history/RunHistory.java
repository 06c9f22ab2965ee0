package rds.site.history;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.PackedBadRows;
import rds.merge.outcome.RowNote;
import rds.site.history.RunRecord.Status;
import rds.site.store.Store;

/** The history of runs. Progress and cancelling pass through it, so they work across processes. */
public final class RunHistory {
  private final Store store;

  /** Which runs to list, the newest first. Null matches all. */
  public record Filter(
      @Nullable Long task, @Nullable Status status, @Nullable Long skip, int limit) {
    private String where() {
      return " FROM runs WHERE TRUE"
          + (task == null ? "" : " AND task = " + task)
          + (status == null ? "" : " AND status = '" + status + "'");
    }
  }

  public RunHistory(Store store) {
    this.store = store;
  }

  public Optional<RunRecord> find(long id) {
    return store.first("SELECT * FROM runs WHERE id = ?", RunRecord::read, id);
  }

  public Optional<RunDetail> detail(long id) {
    return find(id).map(run -> new RunDetail(run, steps(id), warnings(id)));
  }

  public List<RunRecord> list(Filter filter) {
    return store.list(
        "SELECT *" + filter.where() + " ORDER BY id DESC LIMIT ? OFFSET ?",
        RunRecord::read,
        Math.max(filter.limit(), 0),
        requireNonNullElse(filter.skip(), 0L));
  }

  /** The number of the last run, or 0. */
  public long newest() {
    return store.number("SELECT max(id) FROM runs");
  }

  /** How many runs the filter matches, on all its pages. */
  public long count(Filter filter) {
    return store.number("SELECT count(*)" + filter.where());
  }

  /** Notes that an undo has reversed a run. If that was an undo itself, its run holds again. */
  public void undone(long run, long by) {
    store.atomically(
        () -> {
          store.update("UPDATE runs SET undone_by = NULL WHERE undone_by = ?", run);
          store.update("UPDATE runs SET undone_by = ? WHERE id = ?", by, run);
        });
  }

  public List<Outcome> steps(long run) {
    Map<Integer, List<RowNote>> notes = notes(run);
    return store.list(
        "SELECT * FROM run_steps WHERE run = ? ORDER BY step",
        (row, n) ->
            new Outcome(
                row.getString("table_name"),
                row.getLong("received"),
                row.getLong("inserted"),
                row.getLong("updated"),
                row.getLong("deleted"),
                row.getLong("duplicates"),
                row.getLong("skipped"),
                row.getLong("linked"),
                row.getLong("sent"),
                row.getBoolean("pushed"),
                notes.getOrDefault(row.getInt("step"), List.of())),
        run);
  }

  private Map<Integer, List<RowNote>> notes(long run) {
    Map<Integer, List<RowNote>> byStep = new HashMap<>();
    store.scan(
        "SELECT step, kind, row_key, detail FROM run_rows WHERE run = " + run + " ORDER BY id",
        row ->
            byStep
                .computeIfAbsent(row.getInt(1), step -> new ArrayList<>())
                .add(
                    new RowNote(
                        RowNote.Kind.valueOf(row.getString(2)),
                        row.getString(3),
                        row.getString(4))));
    return byStep;
  }

  /** The bad rows of a step beyond those in its {@link Outcome}. */
  public Stream<RowNote> moreBadRows(long run, int step) {
    String sql = "SELECT contents FROM run_bad_rows WHERE run = ? AND step = ? ORDER BY block";
    return store.list(sql, (row, n) -> row.getBytes(1), run, step).stream()
        .flatMap(block -> PackedBadRows.unpack(block).stream());
  }

  private List<String> warnings(long run) {
    return store.texts("SELECT warning FROM run_warnings WHERE run = ? ORDER BY id", run);
  }

  /** The syncs from this one on that changed rows of this site. */
  public List<Long> changing(long first) {
    return store.numbers(
        "SELECT id FROM runs WHERE id >= ? AND changed > 0 AND kind NOT IN ('DRY_RUN', 'VERIFY') AND EXISTS"
            + " (SELECT 1 FROM run_steps WHERE run = runs.id AND NOT pushed AND inserted + updated + deleted + linked > 0)",
        first);
  }

  /** Asks a run to stop and roll back, in whichever process it is. */
  public void cancel(long run, String by) {
    store.update("UPDATE runs SET cancelled_by = ? WHERE id = ? AND status = 'RUNNING'", by, run);
  }

  /** Cancels a task's runs, and waits for them, but not for ever: a process may have died. */
  public void cancelAll(long task, String by) {
    String sql = "UPDATE runs SET cancelled_by = ? WHERE task = ? AND status = 'RUNNING'";
    Instant deadline = Instant.now().plusSeconds(15);
    while (store.update(sql, by, task) > 0 && Instant.now().isBefore(deadline)) {
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
  }

  /** Deletes some runs that started before this time, but no task's last; false if none is left. */
  public boolean forget(Instant before) {
    String sql =
        """
        DELETE FROM runs WHERE id IN (
          SELECT id FROM runs WHERE started < ? AND status <> 'RUNNING'
            AND id NOT IN (SELECT last_run FROM timetable WHERE last_run IS NOT NULL)
          LIMIT 1000)
        """;
    return store.transaction(() -> store.update(sql, before)) > 0;
  }
}
