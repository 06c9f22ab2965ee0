package rds.merge.outcome;

/**
 * One row that a report shows.
 *
 * @param key the row's key, as {@code id=7}
 * @param detail the values inserted, the columns that differ, or a bad row's column, value and
 *     fault
 */
public record RowNote(Kind kind, String key, String detail) {
  /** What happened to the row. */
  public enum Kind {
    INSERT,
    UPDATE,
    DELETE,
    DUPLICATE,
    BAD,
    /** A local row got the key of an incoming one. */
    LINK,
    /** A local row went to the source. */
    SEND,
    /** Not a row but a column, named as the key, which the source no longer sends. */
    DRIFT,
    /** Both sides have edited it, and it waits for someone to choose. */
    CONFLICT,
    /** One side's value gave way to the other's. */
    LOST
  }
}
