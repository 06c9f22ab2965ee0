package rds.capture;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The keys in one table's log after a mark. They can be read more than once. */
public interface ChangedKeys {
  /** Past this many entries, a comparison costs less. */
  int MAX_ENTRIES = 1_000_000;

  ChangedKeys NONE = reader -> {};

  /**
   * As many entries as one query can take.
   *
   * @param from what follows FROM to give their keys, in the columns that {@link #column} names
   * @param condition that the given columns hold one of these keys
   */
  record KeyBatch(long entries, String from, Function<List<String>, String> condition) {}

  /** The name of a column of the key. */
  static String column(int index) {
    return "rds_" + index;
  }

  void forEachBatch(Consumer<KeyBatch> reader);
}
