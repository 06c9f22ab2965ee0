package rds.database;

import java.sql.Connection;
import rds.Failure;

/**
 * Takes over one session's writes to a SQLite file that only a log may change. Every session on
 * such a file starts read-only.
 */
public interface ReplicatedWrites {
  /** The {@code application_id} that marks such a file: "RDSs". */
  int MARK = 0x52445373;

  /** Leaves the session to itself. */
  ReplicatedWrites NONE = new ReplicatedWrites() {};

  /** Called before a run reads what it may later write. */
  default void beginRun(Session session) {}

  /** As {@link Dialect#beginWrites}, whose own work is {@code begin}. */
  default void beginWrites(Session session, boolean real, Runnable begin) {
    begin.run();
  }

  /** As {@link Session#execute}, whose own work is {@code run}. */
  default void execute(Session session, Query query, Runnable run) {
    run.run();
  }

  /** Returns once the writes are in the file. */
  default void commit(Session session) {
    session.run(Connection::commit);
  }

  /** Called before the session's last rollback. */
  default void close(Session session) {}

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
