package rds.database;

import java.time.Duration;
import java.util.UUID;

/**
 * Tells afterwards whether a transaction committed, for a process that died before it heard. A mark
 * is a row in {@code rds_commits}, which commits with the transaction and is soon deleted.
 */
public class CommitMarks {
  private static final OwnTable TABLE =
      OwnTable.of(
          "rds_commits",
          "The journal (unless you run \"rds setting set keep-journal off\")",
          "mark CHAR(36) NOT NULL PRIMARY KEY");

  private static final TimeOrderedKeys MARKS = new TimeOrderedKeys('t');

  /** For how long a mark stays that nobody has asked about. */
  private static final Duration KEPT = Duration.ofDays(365);

  /** What became of a marked transaction. */
  public enum Fate {
    COMMITTED,
    ROLLED_BACK,
    /** Or it cannot be told. */
    UNDER_WAY
  }

  /** An engine that can tell without the table. */
  public interface Provider {
    CommitMarks marks(Session session);
  }

  protected final Session session;

  protected CommitMarks(Session session) {
    this.session = session;
  }

  public static CommitMarks of(Session session) {
    return session.engine() instanceof Provider own ? own.marks(session) : new CommitMarks(session);
  }

  /** Belongs to the DDL phase. */
  public void prepare() {
    if (session.dialect().ddlCommits()) {
      TABLE.prepare(session);
    }
  }

  /** Marks the transaction that is about to commit. */
  public String mark() {
    if (!session.dialect().ddlCommits()) {
      TABLE.prepare(session);
    }
    String mark = MARKS.of(System.currentTimeMillis(), UUID.randomUUID());
    session.update(insert(mark));
    return mark;
  }

  /** Inserting the mark again waits for its transaction, which reading it would not. */
  public Fate fate(String mark) {
    return TABLE.exists(session) && session.attempt(() -> session.update(insert(mark))).isPresent()
        ? Fate.COMMITTED
        : MARKS.isOne(mark) && TimeOrderedKeys.millis(mark) < oldest()
            ? Fate.UNDER_WAY
            : Fate.ROLLED_BACK;
  }

  /**
   * Deletes a mark once the session has ended, and now and then the old marks of killed processes.
   */
  public void forget(String mark) {
    session.onClose("DELETE FROM %s WHERE mark = '%s'".formatted(TABLE.name(), checked(mark)));
    if (mark.endsWith("00")) {
      session.onClose(
          "DELETE FROM %s WHERE %s".formatted(TABLE.name(), MARKS.before("mark", oldest())));
    }
  }

  private static long oldest() {
    return System.currentTimeMillis() - KEPT.toMillis();
  }

  /** The first release's marks are UUIDs. */
  private static String checked(String mark) {
    return MARKS.isOne(mark) ? mark : UUID.fromString(mark).toString();
  }

  private static String insert(String mark) {
    return "INSERT INTO %s (mark) VALUES ('%s')".formatted(TABLE.name(), checked(mark));
  }
}
