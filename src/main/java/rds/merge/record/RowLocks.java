package rds.merge.record;

import java.util.HashMap;
import java.util.Map;
import rds.database.Session;
import rds.database.schema.Table;
import rds.merge.plan.SelectList;

/** Locks rows by reading them, as far as the login may. */
public final class RowLocks {
  private final Session session;
  private final Map<String, Boolean> allowed = new HashMap<>();

  RowLocks(Session session) {
    this.session = session;
  }

  /**
   * What ends a query so that it locks the table's rows, if anything does.
   *
   * @param keys whether no other row may come to refer to them either
   */
  public String clause(Table table, boolean keys) {
    String clause = session.dialect().locking(table, keys);
    // Whoever updates a table may lock its rows. The right to delete them is not always enough.
    boolean sure = !keys && !session.schema(table).filtered();
    return clause.isEmpty() || sure || allows("1", table.sql(), clause) ? clause : "";
  }

  /** Locks the table's rows among those that follow FROM. */
  public void lock(Table table, String from, boolean keys) {
    String locking = locking(table, from, keys);
    if (!locking.equals(from)) {
      new SelectList().number("1").scan(session, locking, row -> {});
    }
  }

  /** What follows FROM, so that reading it locks the table's rows. */
  String locking(Table table, String from, boolean keys) {
    return session.dialect().lockingFrom(table, from, keys) + clause(table, keys);
  }

  /** Whether the login may read every column of the table with this quoted name. */
  public boolean mayRead(String table) {
    return allows("*", table, "");
  }

  /** Whether the login may both read the table's rows and give them their old values. */
  public boolean mayRestore(Table table) {
    return allows("*", table.sql(), session.dialect().locking(table, false));
  }

  private boolean allows(String list, String table, String clause) {
    return allowed.computeIfAbsent(
        "SELECT %s FROM %s WHERE 1 = 0%s".formatted(list, table, clause),
        sql -> session.ifAllowed(() -> session.jdbc().execute(sql)));
  }
}
