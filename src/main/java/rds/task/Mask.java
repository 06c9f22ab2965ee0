package rds.task;

/** What a source sends in place of a column's values. */
public enum Mask {
  NULL,
  /** Another value of the same type, which is the same for the same value in every table. */
  HASH,
  /** Likewise, but an address that leads nowhere. */
  EMAIL
}
