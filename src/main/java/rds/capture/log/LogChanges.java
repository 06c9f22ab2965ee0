package rds.capture.log;

import java.util.Optional;
import java.util.function.Predicate;
import rds.capture.ChangeProbe;
import rds.capture.ChangedKeys;
import rds.capture.TableChanges;
import rds.capture.TrackedTable;
import rds.database.Session;

/**
 * A key log as one response uses it. Its mark is taken before the snapshot, and so claims no more
 * than that shows. Its keys are read after the snapshot, and so leave out no part of a transaction.
 *
 * @param caughtUp given the quoted table, waits for the reader to pass the snapshot
 */
record LogChanges(
    DatabaseLogReader reader, KeyLog log, Optional<String> mark, Predicate<String> caughtUp)
    implements TableChanges {
  @Override
  public TrackedTable table() {
    return log.table().table();
  }

  @Override
  public Optional<ChangedKeys> after(String since) {
    return caughtUp.test(table().quoted()) ? log.after(since) : Optional.empty();
  }

  @Override
  public boolean isUnchangedSince(String since) {
    return caughtUp.test(table().quoted()) && log.endsAt(since);
  }

  @Override
  public ChangeProbe probe(String since) {
    return new ChangeProbe(log.id, ChangeProbe.BRIEF, this::latestMark, since);
  }

  private String latestMark(Session watcher) {
    reader.keys.wakeAtChange();
    if (log.hasInvisible() && !log.isClosed()) {
      reader.showVisible(DatabaseLog.of(watcher));
    }
    return log.mark().orElse("");
  }
}
