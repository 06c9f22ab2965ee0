package rds.capture.triggers;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.jdbc.core.JdbcTemplate;
import rds.Versions;
import rds.capture.Obstacle;
import rds.database.OwnTable;
import rds.database.Session;

/**
 * One table's change log. Triggers add the keys of changed rows, unsealed. Ids cannot order them,
 * since a transaction may commit late, so RDS seals whatever has committed into a numbered batch.
 *
 * @param name the log's own table
 * @param quoted the tracked table, as it stands in a statement
 * @param setUp the version of its triggers, and the {@link TrackingTriggers#setUp} with which it
 *     began
 */
public record ChangeLog(
    Session session, String name, String table, String quoted, List<String> key, String setUp) {
  /** The batch of a new entry. As the greatest, it lies after every position. */
  public static final long UNSEALED = Long.MAX_VALUE;

  /** The version of the triggers that this release makes. */
  static final int VERSION = 2;

  /** Starts their set-up. That of version 1 has no such mark. */
  static final String VERSION_MARK = "v" + VERSION + " ";

  static final OwnTable TRACKED =
      OwnTable.of(
              "rds_tracked",
              "Tracking",
              "log VARCHAR(16) PRIMARY KEY, name TEXT NOT NULL, quoted TEXT NOT NULL,"
                  + " key_columns TEXT NOT NULL, set_up TEXT NOT NULL,"
                  + " batch BIGINT NOT NULL, token BIGINT NOT NULL")
          .asExpendable();

  static final OwnTable BATCHES =
      OwnTable.of(
              "rds_batches",
              "Tracking",
              "log VARCHAR(16) NOT NULL, batch BIGINT NOT NULL, token BIGINT NOT NULL,"
                  + " sealed BIGINT NOT NULL, PRIMARY KEY (log, batch)")
          .asExpendable();

  static List<ChangeLog> all(Session session) {
    if (!session.tables().contains(TRACKED.name()) || TrackingTriggers.of(session).isStandby()) {
      return List.of();
    }
    List<ChangeLog> listed = listed(session);
    if (listed.isEmpty()) {
      TrackingTriggers.of(session).recover();
      return listed(session);
    }
    return listed;
  }

  private static List<ChangeLog> listed(Session session) {
    return session.query(
        "SELECT log, name, quoted, key_columns, set_up FROM rds_tracked ORDER BY name",
        (r, n) ->
            new ChangeLog(
                session,
                r.getString(1),
                r.getString(2),
                r.getString(3),
                r.getString(4).isEmpty() ? List.of() : List.of(r.getString(4).split(",", -1)),
                r.getString(5)));
  }

  static Optional<ChangeLog> of(Session session, String table) {
    return session
        .locate(table)
        .flatMap(sql -> all(session).stream().filter(log -> log.quoted.equals(sql)).findFirst());
  }

  /** The state of a table's log, whether it has one or not. */
  public static ChangeLogState stateOf(Session session, String table) {
    Optional<ChangeLog> log = of(session, table);
    if (log.isPresent()) {
      return log.get().state();
    }
    boolean standby =
        session.tables().contains(TRACKED.name()) && TrackingTriggers.of(session).isStandby();
    return ChangeLogState.blocked(
        standby ? Obstacle.unwritable("It is a standby.") : Obstacle.untracked(table));
  }

  /** The log's name for a column of the key. */
  public static String column(int index) {
    return "rds_" + index;
  }

  int version() {
    Matcher mark = Pattern.compile("v(\\d{1,9}) ").matcher(setUp);
    int version = mark.lookingAt() ? Integer.parseInt(mark.group(1)) : 1;
    Versions.check("The tracking of " + table, version, VERSION);
    return version;
  }

  /** Whether an earlier release made its triggers. */
  boolean isOutdated() {
    return version() < VERSION;
  }

  /** Whether its triggers are in place, and the table is still what they were made for. */
  boolean isWhole() {
    String now = TrackingTriggers.of(session).setUp(name, quoted, key);
    return setUp.equals(isOutdated() ? now : VERSION_MARK + now);
  }

  ChangeLogState state() {
    TrackingTriggers engine = TrackingTriggers.of(session);
    return isWhole() ? engine.state(this) : engine.whyNotWhole(this);
  }

  /** Puts all committed entries into a new batch. It ends the session's transaction. */
  public void seal() {
    seal(true);
  }

  /** Unless the log is whole, its table is not looked at, and earlier positions are given up. */
  private void seal(boolean whole) {
    TrackingTriggers engine = TrackingTriggers.of(session);
    boolean due = head(session, name).isEmpty() || (whole && engine.truncated(this));
    session.commit();
    if (!due) {
      return;
    }
    engine.beginUpkeep();
    long batch = openBatch();
    boolean truncated = !whole || engine.truncated(this);
    if (truncated) {
      session.jdbc().update("DELETE FROM rds_batches WHERE log = ? AND batch < ?", name, batch);
    }
    if (engine.stamp(name, batch) > 0 || truncated) {
      if (whole) {
        engine.sealed(name, quoted, key);
      }
      session.commit();
    } else {
      // Another caller was quicker. An empty batch would wake everyone who waits.
      session.rollback();
    }
  }

  /** Numbers a batch, under a lock on a row that the application never touches. */
  long openBatch() {
    JdbcTemplate jdbc = session.jdbc();
    long token = new Random().nextLong(Long.MAX_VALUE);
    jdbc.update("UPDATE rds_tracked SET batch = batch + 1, token = ? WHERE log = ?", token, name);
    long batch =
        requireNonNull(
            jdbc.queryForObject("SELECT batch FROM rds_tracked WHERE log = ?", Long.class, name));
    jdbc.update(
        "INSERT INTO rds_batches (log, batch, token, sealed) VALUES (?, ?, ?, ?)",
        name,
        batch,
        token,
        System.currentTimeMillis());
    return batch;
  }

  /** The last batch and its random token, which a pruned or restored log does not know. */
  String mark() {
    return marks(session, name, "").stream().findFirst().orElse("");
  }

  /** The mark, or nothing while an entry is unsealed. */
  static String head(Session session, String log) {
    String sealed =
        " AND COALESCE((SELECT MAX(rds_batch) FROM %s), 0) < %d".formatted(log, UNSEALED);
    return marks(session, log, sealed).stream().findFirst().orElse("");
  }

  /** What follows FROM to give the entries after a mark; empty if the log cannot tell. */
  Optional<String> after(String mark) {
    if (!mark.matches("\\d{1,18}-\\d{1,19}")) {
      return Optional.empty();
    }
    long batch = Long.parseLong(mark.substring(0, mark.indexOf('-')));
    return session
        .query(
            "SELECT token FROM rds_batches WHERE log = ? AND batch = ?",
            (r, n) -> batch + "-" + r.getLong(1),
            name,
            batch)
        .stream()
        .filter(mark::equals)
        .map(known -> name + " WHERE rds_batch > " + batch)
        .findFirst();
  }

  /** Keeps the batch that was the last at this time, and those after it. */
  void prune(Instant before) {
    seal(isWhole());
    TrackingTriggers engine = TrackingTriggers.of(session);
    long last =
        session.count(
            // No position needs the entries of the oldest batch, however young it is.
            "SELECT COALESCE(MAX(CASE WHEN sealed <= %d THEN batch END), MIN(batch), 0) FROM rds_batches WHERE log = '%s'"
                .formatted(before.toEpochMilli(), name));
    session.commit();
    engine.beginUpkeep();
    session.jdbc().update("DELETE FROM rds_batches WHERE log = ? AND batch < ?", name, last);
    session.commit();
    engine.beginUpkeep();
    engine.drop(name, last);
    session.commit();
  }

  private static List<String> marks(Session session, String log, String condition) {
    return session.query(
        "SELECT batch, token FROM rds_tracked WHERE log = '" + log + "'" + condition,
        (r, n) -> r.getLong(1) + "-" + r.getLong(2));
  }
}
