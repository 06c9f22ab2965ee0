package rds.engine.postgres;

import rds.database.CommitMarks;
import rds.database.Session;

/** PostgreSQL remembers each transaction's fate itself, so it needs no table. */
final class PostgresCommitMarks extends CommitMarks {
  PostgresCommitMarks(Session session) {
    super(session);
  }

  @Override
  public String mark() {
    return Long.toString(session.count("SELECT txid_current()"));
  }

  /** A server that has not come so far is another one, or has lost the transaction. */
  @Override
  public Fate fate(String mark) {
    String status =
        session
            .jdbc()
            .queryForObject(
                "SELECT CASE WHEN x < txid_current() THEN txid_status(x) END FROM (SELECT ?::bigint x OFFSET 0) t",
                String.class,
                mark);
    return "committed".equals(status)
        ? Fate.COMMITTED
        : "in progress".equals(status) ? Fate.UNDER_WAY : Fate.ROLLED_BACK;
  }

  @Override
  public void forget(String mark) {}
}
