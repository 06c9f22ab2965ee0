package rds.capture.log;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.List;
import rds.Failure;
import rds.database.DatabaseEngine;
import rds.database.DriverSource;
import rds.database.Session;

/** All that differs between engines in reading the database's own log, on one session. */
public interface DatabaseLog {
  /** An engine whose log can be read. */
  interface Provider {
    DatabaseLog log(Session session);
  }

  static DatabaseLog of(Session session) {
    if (session.engine() instanceof Provider engine) {
      return engine.log(session);
    }
    String able =
        DatabaseEngine.ALL.stream()
            .filter(Provider.class::isInstance)
            .flatMap(engine -> engine.products().stream())
            .collect(joining(", "));
    throw Failure.wrong(
        "RDS reads the log of %s. Here, track without --by log, or use <ChangedAt>."
            .formatted(able.replaceFirst(", (?!.*, )", " and ")));
  }

  /** Names the statements that someone has yet to run, each on a line of its own. */
  static Failure lacking(List<String> statements) {
    return Failure.wrong(
        "To let RDS follow the log, run as the database's administrator:\n"
            + String.join("\n", statements));
  }

  /** The statements that the server or the login needs before the log can be read. */
  List<String> missing();

  /**
   * The table as it is just now.
   *
   * @param key empty to log only that something changed
   * @throws Failure if the log would miss some of the table's changes
   */
  LoggedTable describe(String name, String quoted, List<String> key);

  Horizon horizon();

  /** Makes sure that the session's transaction has its snapshot. It may read this table. */
  default void takeSnapshot(String quoted) {}

  /** Has the server send its readers everything up to this place, or say that there is nothing. */
  default void flush(long end) {}

  /** Connects as a reader, and tells the sink where it begins. The stream may use this session. */
  LogStream open(DriverSource source, KeyLogs sink) throws SQLException;

  /** Fails if the server would not let a reader in. */
  void tryOut(DriverSource source) throws SQLException;
}
