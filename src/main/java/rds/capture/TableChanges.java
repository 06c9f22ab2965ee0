package rds.capture;

import java.util.Optional;

/** One table's log of changed keys, as a response's snapshot may use it. */
public non-sealed interface TableChanges extends TableState {
  TrackedTable table();

  /** A place in the log, without dots, up to which the snapshot shows every change. */
  Optional<String> mark();

  /**
   * The keys of every change after a mark that the snapshot shows, and perhaps of later ones. Empty
   * if the log cannot tell, or a comparison costs less.
   */
  Optional<ChangedKeys> after(String mark);

  /** Whether the snapshot is known to show no change after a mark. */
  boolean isUnchangedSince(String mark);

  ChangeProbe probe(String mark);
}
