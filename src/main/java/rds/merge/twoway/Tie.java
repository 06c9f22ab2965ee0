package rds.merge.twoway;

import rds.merge.base.Side;

/** How a row's fate is bound to that of a row which it refers to, or which refers to it. */
enum Tie {
  /** One side has deleted it, and the other has since made a row refer to it. */
  NEEDED(1),
  /** It is held along with another row. */
  WAITING(2),
  /** Its parent's deletion here has won. */
  FOLLOWS_LOCAL(4),
  /** Its parent's deletion at the source has won. */
  FOLLOWS_SOURCE(8),
  /** It has no key, and a row that has one refers to it until the merge has written that row. */
  REFERRED_TO(16);

  private final long bit;

  Tie(long bit) {
    this.bit = bit;
  }

  static Tie following(Side side) {
    return side == Side.LOCAL ? FOLLOWS_LOCAL : FOLLOWS_SOURCE;
  }

  long bit() {
    return bit;
  }

  boolean isIn(long bits) {
    return (bits & bit()) != 0;
  }
}
