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
  private final Supplier<LogConnection> link;
  private final Session session;
  private final Path scratch;
  private final List<TableCapture> watches = new ArrayList<>();
  private final Map<String, Outcome> outcomes = new LinkedHashMap<>();
  private @Nullable WriteSet edits;
  private @Nullable Failure behind;
  private boolean askedLog;
  private boolean writable;
  private long base;

  SessionCapture(Session session, Supplier<LogConnection> link, Path scratch) {
    this.session = session;
    this.link = link;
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
      link.get().catchUp(new Progress());
      behind = null;
    } catch (Failure e) {
      behind = e;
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
      if (behind != null) {
        throw LogConnection.unwritten(behind);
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
      edits = new WriteSet(scratch);
      watch();
    }
  }

  @Override
  public void execute(Query query, Runnable run) {
    AllowedStatements.Kind kind = AllowedStatements.kind(query.sql(), session);
    if (edits == null) {
      session.dialect().beginWrites(true);
    }
    if (kind == AllowedStatements.Kind.ROWS) {
      run.run();
      return;
    }
    // Triggers would stand in the way of an ALTER. A DROP needs them, since it may cascade.
    note();
    if (kind == AllowedStatements.Kind.DROP) {
      watch();
    }
    long version = session.count("PRAGMA main.schema_version");
    try {
      run.run();
      if (session.count("PRAGMA main.schema_version") != version) {
        requireNonNull(edits).define(query.sql(), kind != AllowedStatements.Kind.DEFINITION);
      }
    } finally {
      note();
      watch();
    }
  }

  @Override
  public void commit(Runnable local) {
    if (edits == null) {
      close();
      return;
    }
    note();
    checkDeferred();
    try (WriteSet whole = requireNonNull(edits)) {
      edits = null;
      close();
      if (!whole.isEmpty()) {
        link.get().commit(whole, base);
      }
    }
  }

  /** Rolls back, and makes the session read-only again. */
  @Override
  public void close() {
    watches.clear();
    if (edits != null) {
      edits.close();
      edits = null;
    }
    if (writable) {
      writable = false;
      session.rollback();
      session.update("PRAGMA query_only = ON");
    }
  }

  private void watch() {
    for (String name : SharedTable.names(session)) {
      SharedTable table = SharedTable.of(session.table(name).orElseThrow());
      if (table.keys() == 0) {
        throw Failure.wrong(
            "The shared table %s needs a PRIMARY KEY, by which every node finds its rows."
                .formatted(name));
      }
      watches.add(new TableCapture(session, table, watches.size()));
    }
  }

  private void note() {
    Set<String> present = new HashSet<>(SharedTable.names(session));
    for (TableCapture watch : watches) {
      if (present.contains(watch.table.table().name())) {
        Outcome outcome = watch.finish(requireNonNull(edits));
        if (outcome.changed() > 0) {
          outcomes.merge(outcome.table(), outcome, Outcome::plus);
        }
      } else {
        watch.stop();
      }
    }
    watches.clear();
  }

  /** SQLite checks these at a commit, and here none is made. */
  private void checkDeferred() {
    session
        .jdbc()
        .queryForList(
            "SELECT name FROM main.sqlite_master WHERE type = 'table' AND sql LIKE '%deferred%'",
            String.class)
        .forEach(
            table ->
                SharedTable.brokenReference(session, table)
                    .ifPresent(
                        why -> {
                          throw Failure.failed("Nothing was written. " + why);
                        }));
  }
}
