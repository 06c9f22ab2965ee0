package rds.capture.log;

import java.util.Optional;
import rds.capture.ChangeProbe;
import rds.capture.ChangedKeys;
import rds.capture.TableChanges;
import rds.capture.TrackedTable;

/** A log that is in order, but is for another process to read. Here it gives no marks. */
record UnreadLog(TrackedTable table) implements TableChanges {
  @Override
  public Optional<String> mark() {
    return Optional.empty();
  }

  @Override
  public Optional<ChangedKeys> after(String mark) {
    return Optional.empty();
  }

  @Override
  public boolean isUnchangedSince(String mark) {
    return false;
  }

  @Override
  public ChangeProbe probe(String mark) {
    return new ChangeProbe("", ChangeProbe.BRIEF, watcher -> "", mark);
  }
}
