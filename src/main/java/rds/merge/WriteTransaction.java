package rds.merge;

import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.database.Database;
import rds.database.Session;
import rds.merge.record.RecordedWrites;
import rds.merge.record.Recorder;
import rds.spill.ScratchSpace;

/**
 * The one way to change rows: a session of its own, a lock, and one commit. Closing it rolls back.
 *
 * <p>It goes through three phases. Once open, it may read, and keeps out only those who ask for the
 * same lock. In the DDL phase it creates the tables that it will need, work tables included. In the
 * writing phase it changes rows. MySQL and others commit at each DDL statement, so there {@link
 * Session#define} is refused once writing has begun.
 */
public final class WriteTransaction implements AutoCloseable {
  private enum Phase {
    READING,
    DDL,
    WRITING
  }

  private final Session session;
  private final long lock;
  private final Recorder recorder;
  private final Progress progress;
  private final Runnable cancel;

  private Phase phase = Phase.READING;

  private WriteTransaction(Session session, long lock, Recorder recorder, Progress progress) {
    this.session = session;
    this.lock = lock;
    this.recorder = recorder;
    this.progress = progress;
    this.cancel = session::cancel;
  }

  /** Returns once no other transaction has this lock, where the engine can tell. */
  public static WriteTransaction open(
      Database database, long lock, Recorder recorder, Progress progress) {
    WriteTransaction transaction =
        new WriteTransaction(database.session(), lock, recorder, progress);
    try {
      progress.onStop(transaction.cancel);
      transaction.session.dialect().beginRun(lock);
      return transaction;
    } catch (RuntimeException e) {
      transaction.close();
      throw e;
    }
  }

  /** A transaction that is not journalled, and that nobody watches. */
  public static WriteTransaction open(Database database, long lock) {
    return open(database, lock, Recorder.NONE, new Progress());
  }

  public Session session() {
    return session;
  }

  public Recorder recorder() {
    return recorder;
  }

  public Progress progress() {
    return progress;
  }

  /** On SQLite this locks out every other writer, so nothing may wait for the network after it. */
  public void beginDdl() {
    enter(Phase.READING, Phase.DDL);
    session.dialect().beginWrites(true);
    recorder.begin(session);
  }

  /** In place of {@link #beginDdl}, for a transaction that fills only work tables. */
  public void beginDdlOfWorkTables() {
    enter(Phase.READING, Phase.DDL);
    session.dialect().beginWrites(false);
  }

  /** Ends the DDL phase, which a transaction with no DDL need not have begun. */
  public void beginWriting() {
    if (phase == Phase.READING) {
      beginDdl();
    }
    enter(Phase.DDL, Phase.WRITING);
    session.endDdlPhase();
  }

  /** What this package's planners write through, and can get only here. */
  RecordedWrites writes(@Nullable ScratchSpace forCascades) {
    return new RecordedWrites(session, recorder, progress, forCascades);
  }

  /** Commits the rows together with their journal entry. */
  public void commit() {
    require(Phase.WRITING);
    progress.begin("Committing");
    recorder.commit(session);
  }

  /** Rolls back, and returns to the first phase without letting go of the lock. */
  public void restart() {
    session.dialect().restartRun(lock);

    phase = Phase.READING;
  }

  @Override
  public void close() {
    progress.forget(cancel);
    session.close();
  }

  private void enter(Phase from, Phase to) {
    require(from);
    phase = to;
  }

  private void require(Phase wanted) {
    if (phase != wanted) {
      throw new IllegalStateException("The transaction is in phase " + phase + ", not " + wanted);
    }
  }
}
