package rds.merge.base;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** One row as both sides last agreed on it, and as each has it now. Null is no row. */
public record RowVersions(
    @Nullable RowValues ancestor, @Nullable RowValues local, @Nullable RowValues source) {

  public @Nullable RowValues on(Side side) {
    return side == Side.LOCAL ? local : source;
  }

  /** Whichever version there is, for its key. */
  public RowValues row() {
    return local != null ? local : source != null ? source : requireNonNull(ancestor);
  }

  /** The side that lacks the row, if just one does. */
  public @Nullable Side lacking() {
    return (local == null) == (source == null) ? null : local == null ? Side.LOCAL : Side.SOURCE;
  }
}
