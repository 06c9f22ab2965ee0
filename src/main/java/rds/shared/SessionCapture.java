package rds.shared;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Progress;
import rds.database.Query;
import rds.database.ReplicatedWrites;
import rds.database.Session;
import rds.merge.outcome.Outcome;

/**
 * One session's writes. They are made in the local file, so that SQLite works out and checks their
 * effect. Then that effect is noted, rolled back and sent to the log, from which it comes back.
 */
final class SessionCapture implements ReplicatedWrites {
  private final Supplier<LogConnection> connection;
  private final Session session;
  private final Path scratch;
  private final List<TableCapture> captures = new ArrayList<>();
  private final Map<String, Outcome> outcomes = new LinkedHashMap<>();
  private @Nullable WriteSet writeSet;
  private @Nullable Failure catchUpFailure;
  private boolean askedLog;
  private boolean writable;
  private long base;

  SessionCapture(Session session, Supplier<LogConnection> connection, Path scratch) {
    this.session = session;
    this.connection = connection;
    this.scratch = scratch;
  }

  /** What happened to each table that changed. */
  List<Outcome> outcomes() {
    return List.copyOf(outcomes.values());
  }

  /** A run that turns out to write nothing, such as a verify, can do without the log. */
  @Override
  public void beginRun() {
    close();
    try {
      connection.get().catchUp(new Progress());
      catchUpFailure = null;
    } catch (Failure e) {
      catchUpFailure = e;
    }
    askedLog = true;
  }

  @Override
  public void beginWrites(boolean real, Runnable begin) {
    if (real) {
      if (!askedLog) {
        beginRun();
      }
      askedLog = false;
      if (catchUpFailure != null) {
        throw LogWriter.unwritten(catchUpFailure);
      }
      close();
    }
    // Work tables need it too. Nothing commits from here on.
    writable = true;
    session.update("PRAGMA query_only = OFF");
    begin.run();
    if (real) {
      // Without it, the rows that a REPLACE deletes would fire no trigger.
      session.update("PRAGMA recursive_triggers = ON");
      base = Replica.position(session).written();
      writeSet = new WriteSet(scratch);
      startCapture();
    }
  }

  @Override
  public void execute(Query query, Runnable run) {
    AllowedStatements.Kind kind = AllowedStatements.kind(query.sql(), session);
    if (writeSet == null) {
      session.dialect().beginWrites(true);
    }
    if (kind == AllowedStatements.Kind.ROWS) {
      run.run();
      return;
    }
    // Triggers would stand in the way of an ALTER. A DROP needs them, since it may cascade.
    collectChanges();
    if (kind == AllowedStatements.Kind.DROP) {
      startCapture();
    }
    long version = session.count("PRAGMA main.schema_version");
    try {
      run.run();
      if (session.count("PRAGMA main.schema_version") != version) {
        requireNonNull(writeSet).define(query.sql(), kind != AllowedStatements.Kind.DEFINITION);
      }
    } finally {
      collectChanges();
      startCapture();
    }
  }

  @Override
  public void commit(Runnable local) {
    if (writeSet == null) {
      close();
      return;
    }
    collectChanges();
    checkDeferred();
    try (WriteSet whole = requireNonNull(writeSet)) {
      writeSet = null;
      close();
      if (!whole.isEmpty()) {
        connection.get().commit(whole, base);
      }
    }
  }

  /** Rolls back, and makes the session read-only again. */
  @Override
  public void close() {
    captures.clear();
    if (writeSet != null) {
      writeSet.close();
      writeSet = null;
    }
    if (writable) {
      writable = false;
      session.rollback();
      session.update("PRAGMA query_only = ON");
    }
  }

  private void startCapture() {
    for (String name : SharedTable.names(session)) {
      SharedTable table = SharedTable.of(session.table(name).orElseThrow());
      if (table.keys() == 0) {
        throw Failure.wrong(
            "The shared table %s needs a PRIMARY KEY, by which every node finds its rows."
                .formatted(name));
      }
      captures.add(new TableCapture(session, table, captures.size()));
    }
  }

  private void collectChanges() {
    Set<String> present = new HashSet<>(SharedTable.names(session));
    for (TableCapture capture : captures) {
      if (present.contains(capture.table.table().name())) {
        Outcome outcome = capture.finish(requireNonNull(writeSet));
        if (outcome.changed() > 0) {
          outcomes.merge(outcome.table(), outcome, Outcome::plus);
        }
      } else {
        capture.stop();
      }
    }
    captures.clear();
  }

  /** SQLite checks deferred foreign keys at a commit, and this session never commits. */
  private void checkDeferred() {
    String deferred =
        "SELECT name FROM main.sqlite_master WHERE type = 'table' AND sql LIKE '%deferred%'";
    for (String table : session.jdbc().queryForList(deferred, String.class)) {
      SharedTable.checkReferences(
          session, table, why -> Failure.failed("Nothing was written. " + why));
    }
  }
}
