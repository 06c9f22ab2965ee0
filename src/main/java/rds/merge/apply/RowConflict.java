package rds.merge.apply;

import rds.Failure;
import rds.database.schema.Table;

/** A table's rows are not as a patch requires. */
public final class RowConflict extends Failure {
  private static final long serialVersionUID = 1;

  public RowConflict(String message) {
    super(Kind.FAILED, message, null);
  }

  /** Reads as "2 rows of t are gone (id=1; id=2)." */
  public RowConflict(long rows, Table table, String state, String which) {
    this(
        (rows == 1 ? "%,d row of %s is %s (%s)." : "%,d rows of %s are %s (%s).")
            .formatted(rows, table.name(), state, which));
  }
}
