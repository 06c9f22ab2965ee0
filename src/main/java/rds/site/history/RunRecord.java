package rds.site.history;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;
import rds.merge.outcome.Outcome;
import rds.request.Report;
import rds.request.RunOptions.Mode;
import rds.site.store.Store;

/**
 * One run in the history.
 *
 * @param task the stored task that it is a run of; null for a file, or for another database
 * @param starter who or what started it
 * @param node the node of a cluster that made it, or the machine of a command there
 * @param changed rows inserted, updated and deleted
 * @param doing what it was last seen busy with
 * @param undoneBy the undo that has reversed it
 */
public record RunRecord(
    long id,
    @Nullable Long task,
    String name,
    Kind kind,
    String starter,
    @Nullable String node,
    Status status,
    Instant started,
    long millis,
    long bytes,
    long received,
    long changed,
    String doing,
    @Nullable Failure failure,
    @Nullable Long undoneBy) {

  /** What a run does. */
  public enum Kind {
    SYNC,
    DRY_RUN,
    VERIFY,
    UNDO,
    REPLAY;

    public static Kind of(Mode mode) {
      return switch (mode) {
        case APPLY -> SYNC;
        case DRY_RUN -> DRY_RUN;
        case VERIFY -> VERIFY;
      };
    }
  }

  /** How far a run got. */
  public enum Status {
    RUNNING,
    OK,
    /** Done, but rows were skipped, or a verify found differences. */
    PARTIAL,
    FAILED,
    CANCELLED,
    /** Its process ended first. */
    INTERRUPTED
  }

  public Mode mode() {
    return switch (kind) {
      case SYNC, UNDO, REPLAY -> Mode.APPLY;
      case DRY_RUN -> Mode.DRY_RUN;
      case VERIFY -> Mode.VERIFY;
    };
  }

  public RunRecord ended(Status status, Report report) {
    return new RunRecord(
        id,
        task,
        name,
        kind,
        starter,
        node,
        status,
        started,
        report.millis(),
        report.bytes(),
        report.steps().stream().mapToLong(Outcome::received).sum(),
        report.steps().stream().mapToLong(Outcome::changed).sum(),
        doing,
        report.failure(),
        undoneBy);
  }

  public @Nullable String error() {
    return failure == null ? null : failure.getMessage();
  }

  /** Whether it is a stored task's sync that {@code MaxDelete} has stopped. */
  public boolean refusedToDelete() {
    return task != null
        && kind == Kind.SYNC
        && failure != null
        && failure.cure().filter(cure -> cure.action() == Cure.Action.ALLOW_DELETES).isPresent();
  }

  public boolean failedTransiently() {
    return failure != null && failure.kind() == Failure.Kind.PASSING;
  }

  public static RunRecord read(ResultSet row, int number) throws SQLException {
    String errorKind = row.getString("error_kind");
    return new RunRecord(
        row.getLong("id"),
        Store.nullableLong(row, "task"),
        row.getString("name"),
        Kind.valueOf(row.getString("kind")),
        row.getString("starter"),
        row.getString("node"),
        Status.valueOf(row.getString("status")),
        Store.instant(row, "started"),
        row.getLong("millis"),
        row.getLong("bytes"),
        row.getLong("received"),
        row.getLong("changed"),
        row.getString("doing"),
        errorKind == null ? null : Store.failure(row, Failure.Kind.valueOf(errorKind)),
        Store.nullableLong(row, "undone_by"));
  }
}
