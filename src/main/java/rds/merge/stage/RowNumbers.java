package rds.merge.stage;

import java.util.BitSet;

/** Operations on sets of staged rows, by their numbers. They leave their arguments as they are. */
public final class RowNumbers {
  private RowNumbers() {}

  public static BitSet copy(BitSet rows) {
    return (BitSet) rows.clone();
  }

  public static BitSet both(BitSet rows, BitSet others) {
    BitSet result = copy(rows);
    result.and(others);
    return result;
  }

  public static BitSet without(BitSet rows, BitSet others) {
    BitSet result = copy(rows);
    result.andNot(others);
    return result;
  }

  public static BitSet first(BitSet rows, int most) {
    BitSet result = new BitSet();
    rows.stream().limit(most).forEach(result::set);
    return result;
  }
}
