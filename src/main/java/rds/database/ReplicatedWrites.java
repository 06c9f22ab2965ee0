package rds.database;

import rds.Failure;

/**
 * Takes over one session's writes to a database that only a log may change. Every session on such a
 * database starts read-only.
 */
public interface ReplicatedWrites {
  /** The number by which a database says that it is one of these: "RDSs". */
  int MARK = 0x52445373;

  /** Leaves the session to itself. */
  ReplicatedWrites NONE = new ReplicatedWrites() {};

  /** Called before a run reads what it may later write. */
  default void beginRun() {}

  /** Called before the first write. {@code begin} takes the database's own lock. */
  default void beginWrites(boolean real, Runnable begin) {
    begin.run();
  }

  /** Called for each statement of a user's, and each of DDL. {@code run} runs it here. */
  default void execute(Query query, Runnable run) {
    run.run();
  }

  /** Returns once the writes are in the database. {@code commit} would commit them here alone. */
  default void commit(Runnable commit) {
    commit.run();
  }

  /** Called before the session's last rollback. */
  default void close() {}

  /** A write that did not get through, or is not known to have. */
  class Trouble extends Failure {
    private static final long serialVersionUID = 1;

    private final String outcome;

    /** Any caller may see the outcome. The reason is for this site's admin. */
    public Trouble(Kind kind, String outcome, String reason) {
      super(kind, outcome + " " + reason, null);
      this.outcome = outcome;
    }

    public String outcome() {
      return outcome;
    }
  }
}
