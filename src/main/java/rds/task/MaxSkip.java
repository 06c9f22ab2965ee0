package rds.task;

import org.jspecify.annotations.Nullable;

/**
 * How many rows a step may skip before its task is in trouble.
 *
 * @param stated a count or a share, written as for {@code MaxDelete}; null for the default
 */
public record MaxSkip(@Nullable MaxDelete stated) {
  /** Not every row, and not more than ten if that is over a tenth. */
  public static final MaxSkip DEFAULT = new MaxSkip(null);

  public boolean allows(long skipped, long total) {
    return stated != null
        ? stated.allows(skipped, total)
        : skipped == 0 || (skipped < total && (skipped <= 10 || skipped * 10 <= total));
  }
}
