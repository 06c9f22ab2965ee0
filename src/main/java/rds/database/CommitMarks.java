package rds.database;

import java.util.UUID;
import org.springframework.dao.DataAccessException;

/**
 * Tells afterwards whether a transaction committed, for a process that died before it heard. A mark
 * is a row in {@code rds_commits}, which commits with the transaction and is soon deleted.
 */
public class CommitMarks {
  private static final String TABLE = "rds_commits";

  /** What became of a marked transaction. */
  public enum Fate {
    COMMITTED,
    ROLLED_BACK,
    UNDER_WAY
  }

  final Session session;

  CommitMarks(Session session) {
    this.session = session;
  }

  /** Belongs to the DDL phase. */
  public void prepare() {
    if (session.dialect().ddlCommits()) {
      createTable();
    }
  }

  /** Marks the transaction that is about to commit. */
  public String mark() {
    createTable();
    String mark = UUID.randomUUID().toString();
    session.update(insert(mark));
    return mark;
  }

  /** Inserting the mark again waits for its transaction, which reading it would not. */
  public Fate fate(String mark) {
    return hasTable() && session.attempt(() -> session.update(insert(mark))).isPresent()
        ? Fate.COMMITTED
        : Fate.ROLLED_BACK;
  }

  /** Deletes a mark, once the session has ended. One that is left behind does no harm. */
  public void forget(String mark) {
    session.onClose("DELETE FROM %s WHERE mark = '%s'".formatted(TABLE, UUID.fromString(mark)));
  }

  private static String insert(String mark) {
    return "INSERT INTO %s VALUES ('%s')".formatted(TABLE, UUID.fromString(mark));
  }

  private boolean hasTable() {
    return session.tables().stream().anyMatch(TABLE::equalsIgnoreCase);
  }

  private void createTable() {
    try {
      if (!hasTable()) {
        session.define("CREATE TABLE " + TABLE + " (mark CHAR(36) NOT NULL PRIMARY KEY)");
      }
    } catch (DataAccessException e) {
      // Another run may have been quicker.
      if (!hasTable()) {
        throw SqlErrors.failure(
            "The journal needs the table rds_commits (mark CHAR(36) NOT NULL PRIMARY KEY). Create it, or run"
                + " \"rds setting set keep-journal off\". RDS could not",
            e);
      }
    }
  }

  /** PostgreSQL remembers each transaction's fate itself, so it needs no table. */
  static final class Postgres extends CommitMarks {
    Postgres(Session session) {
      super(session);
    }

    @Override
    public String mark() {
      return Long.toString(session.count("SELECT txid_current()"));
    }

    /** A server that has not come so far is another one, or has lost the transaction. */
    @Override
    public Fate fate(String mark) {
      String status =
          session
              .jdbc()
              .queryForObject(
                  "SELECT CASE WHEN x < txid_current() THEN txid_status(x) END FROM (SELECT ?::bigint x OFFSET 0) t",
                  String.class,
                  mark);
      return "committed".equals(status)
          ? Fate.COMMITTED
          : "in progress".equals(status) ? Fate.UNDER_WAY : Fate.ROLLED_BACK;
    }

    @Override
    public void forget(String mark) {}
  }
}
