package rds.track;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.Failure;
import rds.database.Session;
import rds.database.Table;
import rds.database.TableColumn;

/**
 * All that differs between engines in keeping a change log. An entry with no key says that any row
 * may have changed.
 */
abstract sealed class Triggers permits PostgresTriggers, MySqlTriggers, SqliteTriggers {

  final Session session;

  Triggers(Session session) {
    this.session = session;
  }

  static Triggers of(Session session) {
    return switch (session.product().replaceFirst(" .*", "")) {
      case "PostgreSQL" -> new PostgresTriggers(session);
      case "MariaDB", "MySQL" -> new MySqlTriggers(session);
      case "SQLite" -> new SqliteTriggers(session);
      default ->
          throw Failure.wrong(
              "RDS tracks tables on PostgreSQL, MySQL, MariaDB and SQLite. Here, use <ChangedAt>.");
    };
  }

  /**
   * The statements that make a log and its triggers. It refuses a table whose changes they would
   * miss. No later change to the table, the log or anyone's rights may make them fail, since the
   * application's write would fail too. They log nothing instead, which {@link #state} must notice.
   */
  abstract List<String> plan(String log, Table table, List<TableColumn> key);

  /** Refuses, before the table is touched, unless this login can make triggers that are safe. */
  void requireSafe(String log, Table table) {}

  /** Called once a new log is listed in {@code rds_tracked}, before that commits. */
  void registered(String log) {}

  /** Whether this is a server on which the logs and their lists cannot even be read. */
  boolean isStandby() {
    return false;
  }

  /** Fills {@code rds_tracked} again, where a crash empties it. */
  void recover() {}

  /** The statements that drop all but the log itself. They fail unless every trigger goes. */
  abstract List<String> removal(String log, String setUp);

  /**
   * The log's triggers that will fire, and all that their plan relied on. A log is trusted only
   * while this stays as it was.
   */
  abstract String setUp(String log, String table, List<String> key);

  /** The state of a log whose {@link #setUp} is as it was. */
  abstract LogState state(Log log);

  /** Why a log's {@link #setUp} is no longer as it was. */
  LogState whyNotWhole(Log log) {
    return LogState.outOfDate(log);
  }

  /** Those of these names, which are in lower case, under which a user has made a function. */
  List<String> userFunctions(List<String> names) {
    return List.of();
  }

  /** The schema of tables that are named without one. */
  abstract String schema();

  /** Starts a transaction that seals or prunes. */
  void beginUpkeep() {}

  /** Puts the committed entries that have no batch into this one, and waits for no other. */
  long stamp(String log, long batch) {
    return session.update(
        "UPDATE %s SET rds_batch = %d WHERE rds_batch = %d".formatted(log, batch, Log.UNSEALED));
  }

  /** Deletes the entries up to this batch. */
  void drop(String log, long last) {
    session.update("DELETE FROM %s WHERE rds_batch <= %d".formatted(log, last));
  }

  /** Whether the table has been emptied with no trigger firing, since it was last sealed. */
  boolean truncated(Log log) {
    return false;
  }

  /** Called before a batch commits. */
  void sealed(String log, String table, List<String> key) {}

  /** A condition that the columns hold a key which is among a log's entries. */
  String logged(List<String> columns, String entries) {
    return "(%s) IN (SELECT %s FROM %s)"
        .formatted(String.join(", ", columns), columns(columns.size(), ""), entries);
  }

  /** Reads a few entries of a log that may be long. */
  void byIndex(Runnable reading) {
    reading.run();
  }

  /** The log's key columns, and then another unless that is empty. */
  static String columns(int keys, String another) {
    return Stream.concat(IntStream.range(0, keys).mapToObj(Log::column), Stream.of(another))
        .filter(name -> !name.isEmpty())
        .collect(joining(", "));
  }

  /** The key's columns of a row or table, each followed by a comma. */
  static String values(String of, List<TableColumn> key) {
    return key.stream().map(column -> of + "." + column.sql() + ", ").collect(joining());
  }

  /** The key's columns of {@code t} under the log's names, each followed by a comma. */
  static String renamed(List<TableColumn> key) {
    return IntStream.range(0, key.size())
        .mapToObj(i -> "t." + key.get(i).sql() + " AS " + Log.column(i) + ", ")
        .collect(joining());
  }

  String text(String query) {
    return requireNonNull(session.jdbc().queryForObject(query, String.class));
  }

  static Failure refusal(Table table, String why) {
    return Failure.wrong(
        "Cannot track %s: %s. Use <ChangedAt>, or let runs compare.".formatted(table.name(), why));
  }
}
