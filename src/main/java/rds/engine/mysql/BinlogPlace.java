package rds.engine.mysql;

/** A place in the binary log, whose files are numbered after the last dot of their names. */
record BinlogPlace(String file, long offset) {
  /** Greater for a later place. */
  long number() {
    return (Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << 38) + offset;
  }
}
