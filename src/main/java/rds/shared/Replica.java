package rds.shared;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;
import rds.Failure;
import rds.Progress;
import rds.database.Address;
import rds.database.Database;
import rds.database.ReplicatedWrites;
import rds.database.Session;
import rds.merge.WriteTransaction;
import rds.merge.record.Recorder;

/** A node's SQLite file, and the only code that commits to it. */
final class Replica implements AutoCloseable {
  private static final int VERSION = 1;

  final Path file;

  /** While one connection stays open, SQLite need not fold the WAL back after each session. */
  private @Nullable Session readSession;

  /**
   * Why a write took no effect, here and so on every node.
   *
   * @param overtaken whether its writer had not seen every earlier write
   */
  record Rejection(String reason, boolean overtaken) {}

  Replica(Path file) {
    this.file = file;
  }

  /** A file that has been moved away is an error, and is not made anew as an empty one. */
  Address address() {
    return address("rw");
  }

  Database database() {
    return Database.direct(address(), getClass().getClassLoader());
  }

  private Address address(String mode) {
    return new Address(
        "jdbc:sqlite:file:" + file.toUri().getRawPath() + "?mode=" + mode, null, null);
  }

  /** A file that is there, such as another node's copy, is kept. */
  void create() {
    try (WriteTransaction transaction =
        WriteTransaction.open(Database.direct(address("rwc"), getClass().getClassLoader()), 0)) {
      Session session = transaction.session();
      if (!session.tables().isEmpty()
          && session.count("PRAGMA application_id") != ReplicatedWrites.MARK) {
        throw Failure.wrong(file + " is not a shared schema's file. Move it away.");
      }
      beginWriting(transaction, "journal_mode = WAL");
      if (session.count("PRAGMA application_id") != ReplicatedWrites.MARK) {
        session.update("PRAGMA application_id = " + ReplicatedWrites.MARK);
        session.update("PRAGMA user_version = " + VERSION);
        session.update(
            "CREATE TABLE rds_shared (next INTEGER, anchor TEXT, written INTEGER, defined INTEGER, history INTEGER)");
        session.update(
            "CREATE TABLE rds_shared_rejections (at INTEGER PRIMARY KEY, reason TEXT, overtaken BOOLEAN)");
        session.update("INSERT INTO rds_shared DEFAULT VALUES");
        save(session, LogPosition.START);
      }
      transaction.commit();
    }
  }

  synchronized LogPosition position() {
    return position(readSession());
  }

  synchronized Optional<Rejection> rejection(long offset) {
    String sql = "SELECT reason, overtaken FROM rds_shared_rejections WHERE at = ?";
    RowMapper<Rejection> read = (row, n) -> new Rejection(row.getString(1), row.getBoolean(2));
    return readSession().jdbc().query(sql, read, offset).stream().findFirst();
  }

  /** Applies consecutive records in one transaction, less those that another process just has. */
  LogPosition apply(
      List<ConsumerRecord<byte[], byte[]>> records, LogReader log, Progress progress) {
    try (WriteTransaction transaction =
        WriteTransaction.open(database(), 0, Recorder.NONE, progress)) {
      Session session = transaction.session();
      // No foreign keys: the log holds what cascades did. No checks: the writer has made them, and
      // they may depend on the time. No sync: what a power cut loses is applied again.
      beginWriting(
          transaction,
          "foreign_keys = OFF",
          "ignore_check_constraints = ON",
          "synchronous = NORMAL",
          "journal_size_limit = 16000000");
      LogPosition position = position(session);
      WriteSetApplier applier = new WriteSetApplier(transaction, progress);
      for (ConsumerRecord<byte[], byte[]> record : records) {
        if (record.offset() >= position.next()) {
          LogPosition past = position.past(record.offset(), LogReader.anchor(record));
          position =
              CommitHeaders.of(record.headers())
                  .map(commit -> applier.apply(past, commit, () -> log.writeSet(record, commit)))
                  .orElse(past);
        }
      }
      save(session, position);
      transaction.commit();
      return position;
    }
  }

  static LogPosition position(Session session) {
    RowMapper<LogPosition> read =
        (row, n) ->
            new LogPosition(
                row.getLong(1), row.getString(2), row.getLong(3), row.getLong(4), row.getLong(5));
    return requireNonNull(session.jdbc().queryForObject("SELECT * FROM main.rds_shared", read));
  }

  private static void save(Session session, LogPosition to) {
    String sql =
        "UPDATE rds_shared SET next = ?, anchor = ?, written = ?, defined = ?, history = ?";
    session.jdbc().update(sql, to.next(), to.anchor(), to.written(), to.defined(), to.history());
  }

  /** Takes the write lock, after pragmas that hold only outside a transaction. */
  private static void beginWriting(WriteTransaction transaction, String... pragmas) {
    Session session = transaction.session();
    session.update("PRAGMA query_only = OFF");
    Stream.of(pragmas).forEach(pragma -> session.jdbc().execute("PRAGMA " + pragma));
    transaction.beginWriting();
  }

  private Session readSession() {
    if (readSession == null) {
      if (!Files.exists(file)) {
        throw Failure.failed(
            file + " is missing. Join the schema again, which fills it from the log.");
      }
      Session session = database().session();
      session.dialect().beginRun(0);
      if (session.count("PRAGMA user_version") != VERSION) {
        session.close();
        throw Failure.failed(file + " is from a newer RDS. Upgrade this one.");
      }
      readSession = session;
    }
    return readSession;
  }

  @Override
  public synchronized void close() {
    if (readSession != null) {
      readSession.close();
      readSession = null;
    }
  }
}
