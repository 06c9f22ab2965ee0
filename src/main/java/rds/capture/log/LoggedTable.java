package rds.capture.log;

import java.util.List;
import rds.capture.ChangedKeys.KeyBatch;
import rds.capture.TrackedTable;

/** How a table appears in the database's log. Equal ones are read in the same way. */
public interface LoggedTable {
  String GONE = "The table is gone. Bring it back, or untrack it.";

  TrackedTable table();

  /** The names under which the log tells of changes that reach this table. */
  List<String> names();

  /** How many keys one query should take. */
  int batchSize();

  /** Puts keys into SQL. Each is as the engine's {@link LogStream} gave it. */
  KeyBatch batch(List<List<String>> keys);
}
