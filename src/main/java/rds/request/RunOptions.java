package rds.request;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How to run a request task.
 *
 * @param from a saved stream to read in place of the URLs
 * @param allowDeletes lifts {@code MaxDelete} for this run
 * @param keepsRows refuses a {@code SyncDatabase}'s first copy into tables that hold rows
 */
public record RunOptions(Mode mode, @Nullable Path from, boolean allowDeletes, boolean keepsRows) {
  public static final RunOptions APPLY = new RunOptions(Mode.APPLY, null, false);

  public RunOptions(Mode mode, @Nullable Path from, boolean allowDeletes) {
    this(mode, from, allowDeletes, false);
  }

  /** What becomes of the differences. */
  public enum Mode {
    APPLY,
    /** Applies them, notes sample rows, and rolls back on both sides. */
    DRY_RUN,
    /** Lists them, and runs no {@code RunSQL} here. Rows only in the copy count as deleted. */
    VERIFY
  }
}
