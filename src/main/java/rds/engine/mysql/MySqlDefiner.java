package rds.engine.mysql;

import java.util.Set;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.schema.Table;

/**
 * The account that MySQL's triggers run as. No handler saves a write once that account was dropped
 * or lost a right. Only root is sure to stay, and to exist wherever a dump is restored.
 */
final class MySqlDefiner {
  /** Those by which a login may not create a trigger that runs as root, or there is no root. */
  private static final Set<Integer> NOT_ADMINISTRATOR = Set.of(1044, 1142, 1143, 1227, 1419, 1449);

  /** An account of this name is kept for tracking alone, so its triggers may run as itself. */
  private static final String OWN_ACCOUNT = "rds_triggers";

  private MySqlDefiner() {}

  /** The words before a new trigger's name. */
  static String createTrigger(Session session) {
    return session.count("SELECT SUBSTRING_INDEX(CURRENT_USER(), '@', 1) = '" + OWN_ACCOUNT + "'")
            == 1
        ? "CREATE TRIGGER"
        : "CREATE DEFINER = 'root'@'localhost' TRIGGER";
  }

  /** Refuses to track a table unless such a trigger works on a trial table of this name. */
  static void tryOut(Session session, String trial, Table table) {
    session.define("CREATE TABLE IF NOT EXISTS %s (id INT PRIMARY KEY)".formatted(trial));
    try {
      session.define(
          "%s %s BEFORE INSERT ON %2$s FOR EACH ROW SET NEW.id = NEW.id"
              .formatted(createTrigger(session), trial));
      session.update("INSERT INTO " + trial + " VALUES (1)");
    } catch (DataAccessException e) {
      throw NOT_ADMINISTRATOR.contains(SqlErrors.code(e))
          ? Failure.failed(
              ("Cannot track %s: its triggers must run as root@localhost, since every write would fail once their account"
                      + " lost a right, and this login cannot make such a TRIGGER. Track the table once as the administrator,"
                      + " with --db JDBC_URL, or as an account named %s that is kept for this alone. Or use <ChangedAt>.")
                  .formatted(table.name(), OWN_ACCOUNT),
              e)
          : e;
    } finally {
      session.define("DROP TABLE " + trial);
    }
  }
}
