package rds.database;

import static java.util.Objects.requireNonNull;

/** Makes {@link Session#attempt} undo its work, as if the database had refused the rows. */
public final class RowsRefused extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RowsRefused(String reason) {
    super(reason, null, false, false);
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
