package rds.capture;

import java.util.List;
import java.util.Optional;
import rds.source.SourceQuery;

/** Finds one response step's changed rows, within the snapshot that it was opened on. */
public interface ChangeSource {
  /** Why callers must compare all rows, though the task asks for changes to be followed. */
  Optional<Obstacle> obstacle();

  /** All rows, with their position. */
  SourceQuery whole();

  /**
   * The rows that changed after a position and, where known, then the keys that are gone. They are
   * to be read in this order. Empty if only a comparison can tell.
   */
  Optional<List<SourceQuery>> since(String position);

  /** What to watch for a change after this position; none if there already is one. */
  List<ChangeProbe> probes(String position);
}
