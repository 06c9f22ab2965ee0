package rds.capture.log;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Names;
import rds.capture.log.LogRegistry.Listed;
import rds.capture.triggers.Tracking;
import rds.capture.triggers.Tracking.By;
import rds.capture.triggers.Tracking.Tracked;
import rds.database.Database;
import rds.database.DriverSource;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.schema.Table;
import rds.source.TableLookup;

/** One database's tracked tables. Each is tracked either by triggers or by log. */
public final class TrackedTables {
  private final Session session;
  private final Tracking triggers;
  private final LogRegistry registry;
  private final DriverSource source;
  private boolean triedOut;

  public TrackedTables(LogReaders readers, Database database, Session session) {
    this.session = session;
    this.triggers = new Tracking(session);
    this.registry = readers.registry;
    this.source = database.driver().orElseThrow();
  }

  public Session session() {
    return session;
  }

  /** Whether the engine has a log that RDS can read. */
  public boolean offersLog() {
    return session.engine() instanceof DatabaseLog.Provider;
  }

  /** Fails with what the server or the login lacks for any table to be tracked by log. */
  public void requireLog() {
    Optional<String> problem = serverProblem(DatabaseLog.of(session));
    if (problem.isPresent()) {
      throw Failure.wrong(problem.get());
    }
  }

  /**
   * Tracks a table, mends its tracking, or changes it to the other kind.
   *
   * @param key the columns to log; empty for those logged so far, or else the primary key
   * @param by null for the kind that it has, or else triggers
   */
  public Tracked track(String name, List<String> key, @Nullable By by) {
    Optional<Listed> old = listed(name);
    if (by == By.TRIGGERS || (by == null && old.isEmpty())) {
      Tracked tracked =
          triggers.track(name, old.isEmpty() ? key : key(name, key, old.map(Listed::key)));
      old.ifPresent(table -> registry.remove(source.address(), table));
      return tracked;
    }
    DatabaseLog log = DatabaseLog.of(session);
    Table table = TableLookup.require(session, name, Failure::wrong);
    Optional<List<String>> triggered = triggers.keyOf(name);
    Listed listed =
        new Listed(
            name.contains(".") ? name : table.name(),
            table.sql(),
            key(name, key, old.map(Listed::key).or(() -> triggered)));
    List<String> problems = problems(log, listed, serverProblem(log));
    if (!problems.isEmpty()) {
      throw Failure.wrong(
          "Cannot track %s by log. %s".formatted(name, String.join("\n", problems)));
    }
    if (triggered.isPresent()) {
      triggers.untrack(name);
    }
    registry.put(source.address(), listed);
    return tracked(listed, List.of());
  }

  private List<String> key(String name, List<String> given, Optional<List<String>> old) {
    return Tracking.key(TableLookup.require(session, name, Failure::wrong), given, old);
  }

  private static List<String> problems(DatabaseLog log, Listed table, Optional<String> server) {
    List<String> problems = new ArrayList<>(server.stream().toList());
    try {
      log.describe(table.table(), table.quoted(), table.key());
    } catch (Failure e) {
      problems.add(e.getMessage());
    }
    return problems;
  }

  private Optional<String> serverProblem(DatabaseLog log) {
    if (triedOut) {
      return Optional.empty();
    }
    try {
      List<String> missing = log.missing();
      if (!missing.isEmpty()) {
        throw DatabaseLog.lacking(missing);
      }
      log.tryOut(source);
      triedOut = true;
      return Optional.empty();
    } catch (SQLException e) {
      return Optional.of("The server lets no reader in: " + SqlErrors.text(e));
    } catch (Failure e) {
      return Optional.of(e.getMessage());
    }
  }

  /** Ends a table's tracking, even if the table itself is gone. */
  public void untrack(String name) {
    listed(name)
        .or(() -> Names.find(name, registry.tables(source.address()), Listed::table))
        .ifPresentOrElse(
            table -> registry.remove(source.address(), table), () -> triggers.untrack(name));
  }

  public List<Tracked> list() {
    List<Listed> listed = registry.tables(source.address());
    if (listed.isEmpty()) {
      return triggers.list();
    }
    DatabaseLog log = DatabaseLog.of(session);
    Optional<String> server = serverProblem(log);
    Stream<Tracked> logged =
        listed.stream().map(table -> tracked(table, problems(log, table, server)));
    return Stream.concat(logged, triggers.list().stream())
        .sorted(Comparator.comparing(Tracked::table))
        .toList();
  }

  private static Tracked tracked(Listed table, List<String> problems) {
    String state =
        problems.isEmpty() ? Tracking.IN_PLACE : "not followed: " + String.join("\n", problems);
    return new Tracked(table.table(), table.key(), By.LOG, problems.isEmpty(), state);
  }

  private Optional<Listed> listed(String name) {
    Optional<String> quoted = session.locate(name);
    return registry.tables(source.address()).stream()
        .filter(table -> quoted.equals(Optional.of(table.quoted())))
        .findFirst();
  }
}
