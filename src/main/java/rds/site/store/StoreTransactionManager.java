package rds.site.store;

import javax.sql.DataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;

/** Spring's transactions, confined to the store and reporting the first failure. */
@SuppressWarnings("serial") // It is never serialized.
final class StoreTransactionManager extends JdbcTransactionManager {
  StoreTransactionManager(DataSource source) {
    super(source);
    // Or Spring would hold other data sources' connections until the store's transaction ends.
    setTransactionSynchronization(SYNCHRONIZATION_NEVER);
    setGlobalRollbackOnParticipationFailure(false);
    setRollbackOnCommitFailure(true);
  }

  @Override
  protected void doRollback(DefaultTransactionStatus status) {
    try {
      super.doRollback(status);
    } catch (RuntimeException alreadyRolledBack) {
      // A full disk or a lost connection ends the transaction by itself, and is what to report.
    }
  }
}
