package rds.capture.triggers;

import com.dynatrace.hash4j.hashing.Hashing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Names;
import rds.capture.TrackedTable;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.source.TableLookup;

/** Starts and ends the tracking of one database's tables. Each change here commits. */
public final class Tracking {
  public static final String IN_PLACE = "in place";

  private final Session session;
  private final ChangeLogs logs;

  /** How a table's changes are learned. */
  public enum By {
    TRIGGERS,
    LOG;

    public static By named(String word) {
      return Names.find(word, List.of(values()), By::word)
          .orElseThrow(
              () ->
                  Failure.wrong(
                      "A table is tracked by triggers or by log, not by \"%s\".".formatted(word)));
    }

    public String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A table whose changes are logged.
   *
   * @param key the columns that the log keeps; with none, it only tells that something changed
   * @param whole false unless this login can follow the log, and its triggers are this release's
   * @param state the same in words, with the cure
   */
  public record Tracked(String table, List<String> key, By by, boolean whole, String state) {}

  public Tracking(Session session) {
    this.session = session;
    this.logs = new ChangeLogs(session);
  }

  /**
   * Adds the log and its triggers, or mends them. If all is in place, it does nothing.
   *
   * @param key the columns to log; empty for those logged so far, or else the primary key
   */
  public Tracked track(String name, List<String> key) {
    TrackingTriggers triggers = TrackingTriggers.of(session);
    Table table = TableLookup.require(session, name, Failure::wrong);
    Optional<ChangeLog> old = logs.of(name);
    List<String> names = key(table, key, old.map(ChangeLog::key));
    List<TableColumn> columns =
        names.stream().map(each -> table.column(each).orElseThrow()).toList();
    String log = "rds_log_%08x".formatted((int) Hashing.xxh3_64().hashCharsToLong(table.sql()));
    List<String> plan = triggers.plan(log, table, columns);
    Tracked tracked =
        new Tracked(name.contains(".") ? name : table.name(), names, By.TRIGGERS, true, IN_PLACE);
    if (old.filter(was -> was.key().equals(names)).filter(this::needsNothing).isPresent()) {
      return tracked;
    }
    boolean begun = false;
    try {
      begin();
      triggers.requireSafe(log, table);
      begun = true;
      ChangeLogs.TRACKED.prepare(session);
      ChangeLogs.BATCHES.prepare(session);
      remove(log, old.map(ChangeLog::setUp).orElse(""));
      // Where DDL commits, a log that is left half made is thus still listed, and pruned.
      session
          .jdbc()
          .update(
              "INSERT INTO rds_tracked (log, name, quoted, key_columns, set_up, batch, token) VALUES (?, ?, ?, ?, ?, 0, 0)",
              log,
              tracked.table(),
              table.sql(),
              TrackedTable.stored(names),
              ChangeLog.VERSION_MARK);
      plan.forEach(session::define);
      String setUp = ChangeLog.VERSION_MARK + triggers.setUp(log, table.sql(), names);
      session.jdbc().update("UPDATE rds_tracked SET set_up = ? WHERE log = ?", setUp, log);
      logs.openBatch(logs.of(name).orElseThrow());
      triggers.afterSealing(log, table.sql(), names);
      triggers.afterListing(log);
      session.commit();
    } catch (DataAccessException e) {
      Failure failure = SqlErrors.failure("Cannot track " + name, e);
      try {
        session.rollback();
        if (begun && old.isEmpty() && session.dialect().ddlCommits()) {
          end(log, "");
        }
      } catch (DataAccessException also) {
        failure.addSuppressed(also);
      }
      throw failure;
    }
    return tracked;
  }

  /** The columns that were given, or else those logged so far, or else the primary key. */
  public static List<String> key(Table table, List<String> given, Optional<List<String>> soFar) {
    List<String> wanted =
        given.isEmpty()
            ? soFar
                .filter(was -> was.stream().map(table::column).allMatch(Optional::isPresent))
                .orElse(table.primaryKey())
            : given;
    return wanted.stream()
        .map(column -> TableLookup.column(table, column, Failure::wrong).name())
        .toList();
  }

  /** The columns that a table's triggers log; empty if it has none. */
  public Optional<List<String>> keyOf(String name) {
    return logs.of(name).map(ChangeLog::key);
  }

  /** New triggers are no cure for what this login lacks. */
  private boolean needsNothing(ChangeLog log) {
    return !log.isOutdated()
        && !(logs.state(log) instanceof ChangeLogState.Broken broken && broken.outOfDate());
  }

  /** Removes the log and its triggers, even if the table itself is gone. */
  public void untrack(String name) {
    List<ChangeLog> all = logs.all();
    ChangeLog log =
        logs.of(name)
            .or(() -> Names.find(name, all, ChangeLog::table))
            .orElseThrow(
                () ->
                    Failure.wrong(
                        "The table \"%s\" is not tracked.%s"
                            .formatted(
                                name,
                                Names.hint(name, all.stream().map(ChangeLog::table).toList()))));
    try {
      end(log.name(), log.setUp());
    } catch (DataAccessException e) {
      throw SqlErrors.failure(
          "Cannot untrack %s. Try as the user who tracked it, with --db JDBC_URL".formatted(name),
          e);
    }
  }

  private void end(String log, String setUp) {
    begin();
    boolean last = logs.all().stream().map(ChangeLog::name).allMatch(log::equals);
    remove(log, setUp);
    if (last) {
      session.define("DROP TABLE rds_batches");
      session.define("DROP TABLE rds_tracked");
    }
    session.commit();
  }

  public List<Tracked> list() {
    return logs.all().stream().map(this::describe).toList();
  }

  private Tracked describe(ChangeLog log) {
    String state = log.isOutdated() ? "from an earlier release: track it again" : IN_PLACE;
    if (logs.state(log) instanceof ChangeLogState.Broken broken) {
      state =
          broken.outOfDate()
              ? "out of date: track it again"
              : "not followed: " + broken.obstacle().why();
    }
    return new Tracked(log.table(), log.key(), By.TRIGGERS, state.equals(IN_PLACE), state);
  }

  /** Forgets the changes that were sealed before this time, in whatever state each log is. */
  public void prune(Instant before) {
    forEach(logs.all(), log -> logs.prune(log, before));
  }

  /** Replaces the working triggers that an earlier release made. Each copy then compares once. */
  public void upgrade() {
    forEach(
        logs.all().stream().filter(log -> log.isOutdated() && logs.isIntact(log)).toList(),
        log -> track(log.table(), log.key()));
  }

  /** One log's failure is thrown only after the others have had their turn. */
  private void forEach(List<ChangeLog> chosen, Consumer<ChangeLog> work) {
    List<RuntimeException> failures = new ArrayList<>();
    for (ChangeLog log : chosen) {
      try {
        work.accept(log);
      } catch (Failure | DataAccessException e) {
        failures.add(e);
        session.rollback();
      }
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }

  /** Not every engine can wait for its write lock in a transaction that has already read. */
  private void begin() {
    session.commit();
    session.dialect().beginWrites(true);
  }

  /** The triggers go first, so that nothing is changed for a login that may not drop them. */
  private void remove(String log, String setUp) {
    TrackingTriggers.of(session).removal(log, setUp).forEach(session::define);
    session.define("DROP TABLE IF EXISTS " + log);
    session.jdbc().update("DELETE FROM rds_tracked WHERE log = ?", log);
    session.jdbc().update("DELETE FROM rds_batches WHERE log = ?", log);
  }
}
