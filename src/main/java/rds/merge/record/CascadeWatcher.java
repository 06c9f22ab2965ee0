package rds.merge.record;

import java.util.List;
import rds.database.schema.Table;

/** Looks at the tables that a statement cascades to, on either side of it. */
public interface CascadeWatcher {
  CascadeWatcher NONE = (tables, writing) -> writing.run();

  void watch(List<Table> tables, Runnable writing);

  /** Gives what forgets all that is seen from now on, for writes that are rolled back. */
  default Runnable mark() {
    return () -> {};
  }
}
