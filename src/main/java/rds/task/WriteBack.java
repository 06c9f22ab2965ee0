package rds.task;

/**
 * Which of a step's local changes go back to its source.
 *
 * @param maxDelete how many rows one run may delete there
 */
public record WriteBack(
    boolean insert, boolean update, boolean delete, OnConflict onConflict, MaxDelete maxDelete) {
  public static final WriteBack NONE =
      new WriteBack(false, false, false, OnConflict.HOLD, new MaxDelete.Cautious());

  public boolean any() {
    return insert || edits();
  }

  /** Whether it changes rows that the source already has. */
  public boolean edits() {
    return update || delete;
  }

  /**
   * What a step does when both sides have edited the same thing.
   *
   * @param column the one that {@link Policy#NEWEST} compares; else empty
   */
  public record OnConflict(Policy policy, String column) {
    public static final OnConflict HOLD = new OnConflict(Policy.HOLD, "");

    /** Who wins. */
    public enum Policy {
      /** Nobody, until someone chooses. */
      HOLD,
      SOURCE,
      LOCAL,
      /** The side with the greater value in a column. */
      NEWEST
    }
  }
}
