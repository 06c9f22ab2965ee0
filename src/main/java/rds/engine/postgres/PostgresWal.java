package rds.engine.postgres;

import static java.util.stream.Collectors.toSet;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import rds.Failure;
import rds.capture.log.DatabaseLog;
import rds.capture.log.Horizon;
import rds.capture.log.Horizon.CommitId;
import rds.capture.log.KeyLogs;
import rds.capture.log.LogStream;
import rds.capture.log.LoggedTable;
import rds.database.DriverSource;
import rds.database.Session;

/**
 * PostgreSQL's write-ahead log, as the plugin {@code test_decoding} gives it. {@code pgoutput}
 * would need a publication, and a published table refuses updates whenever it has no primary key,
 * as in the middle of a migration.
 */
record PostgresWal(Session session) implements DatabaseLog {
  /** A server that waits for any standby would count the reader as one. */
  private static final String MISSING =
      """
      SELECT statement FROM pg_roles, LATERAL (VALUES
        (current_setting('wal_level') <> 'logical', 'ALTER SYSTEM SET wal_level = logical; -- and restart the server'),
        (NOT rolsuper AND NOT rolreplication AND NOT coalesce(pg_has_role(to_regrole('rds_replication'), 'USAGE'), false),
          format('ALTER ROLE %I REPLICATION;', rolname)),
        (current_setting('synchronous_standby_names') ~* '\\*|\\mrds_log_reader\\M',
          'ALTER SYSTEM SET synchronous_standby_names = ''NAME, ...''; SELECT pg_reload_conf(); -- name each standby, or commits would wait for RDS')
      UNION ALL SELECT used >= most, format('ALTER SYSTEM SET %s = %s; -- and restart the server', name, most + 10) FROM (VALUES
          ('max_replication_slots', (SELECT count(*) FROM pg_replication_slots WHERE NOT (starts_with(slot_name, 'rds_log_') AND database = current_database()))),
          ('max_wal_senders', (SELECT count(*) FROM pg_stat_replication WHERE application_name <> 'rds_log_reader'))
        ) AS limits (name, used), CAST(current_setting(name) AS int) AS most
      ) AS checks (lacks, statement) WHERE rolname = session_user AND lacks""";

  @Override
  public List<String> missing() {
    if (session.count("SELECT pg_is_in_recovery()::int") == 1) {
      throw Failure.wrong("This server is a standby. Serve from the primary, or use <ChangedAt>.");
    }
    return session.texts(MISSING);
  }

  @Override
  public LoggedTable describe(String name, String quoted, List<String> key) {
    return WalTable.read(session, name, quoted, key);
  }

  /** The statement's snapshot is taken before it asks for the end of the log. */
  @Override
  public Horizon horizon() {
    return session
        .query(
            "SELECT extract(epoch FROM pg_postmaster_start_time()),"
                + " pg_current_wal_insert_lsn() - '0/0', pg_current_snapshot()",
            (r, n) -> new Horizon(r.getString(1), r.getLong(2), visibleIn(r.getString(3))))
        .get(0);
  }

  /** The log gives the low 32 bits of a transaction's id, and they wrap around. */
  private static Predicate<CommitId> visibleIn(String snapshot) {
    List<Integer> ids =
        Stream.of(snapshot.split("[:,]")).map(id -> (int) Long.parseLong(id)).toList();
    int oldestOpen = ids.get(0);
    int firstUnseen = ids.get(1);
    Set<Integer> open = ids.stream().skip(2).collect(toSet());
    return commit -> {
      int id = (int) commit.number();
      return commit.series().equals(WalStream.ALL_BEFORE)
          ? id - oldestOpen <= 0
          : id - firstUnseen < 0 && !open.contains(id);
    };
  }

  /** The server sends only what is on disk, and a commit of this empty message puts it there. */
  @Override
  public void flush(long end) {
    session
        .jdbc()
        .execute(
            "SET LOCAL synchronous_commit = local; SELECT pg_logical_emit_message(true, 'rds', ''::text)");
  }

  @Override
  public LogStream open(DriverSource source, KeyLogs sink) throws SQLException {
    return WalStream.open(source, session, sink);
  }

  @Override
  public void tryOut(DriverSource source) throws SQLException {
    WalStream.tryOut(source);
  }
}
