package rds.shared;

/**
 * How far a file has come in the log. It commits with the rows, and is the same on every node that
 * has come as far.
 *
 * @param next the offset of the first record that is not yet applied
 * @param anchor identifies the record before that
 * @param written the offset of the last write that was accepted, or -1
 * @param defined the same, among those that changed a definition
 * @param history a hash of which writes were accepted
 */
record LogPosition(long next, String anchor, long written, long defined, long history) {
  static final LogPosition START = new LogPosition(0, "", -1, -1, 0);

  LogPosition past(long offset, String itsAnchor) {
    return new LogPosition(offset + 1, itsAnchor, written, defined, history);
  }

  LogPosition accepting(long offset, boolean defines) {
    return new LogPosition(
        next, anchor, offset, defines ? offset : defined, 31 * history + offset + 1);
  }
}
