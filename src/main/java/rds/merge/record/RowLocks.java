package rds.merge.record;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.dao.DataAccessException;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.RowsRefused;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.schema.Table;
import rds.database.schema.TableSchema;
import rds.merge.plan.LazyWorkTable;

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
    String clause = session.dialect().locking(session, table, keys);
    // Whoever updates a table may lock its rows. The right to delete them is not always enough.
    boolean sure = !keys && !TableSchema.of(session, table).filtered();
    return clause.isEmpty() || sure || allows("1", table, clause) ? clause : "";
  }

  /** Locks the table's rows among those that follow FROM. */
  public void lock(Table table, String from, boolean keys) {
    String clause = clause(table, keys);
    if (!clause.isEmpty()) {
      session.scan(
          Query.of("SELECT 1 FROM " + from + clause),
          ResultColumn.first(List.of(LazyWorkTable.NUMBER_TYPE)),
          row -> {});
    }
  }

  /** Whether the login may select this from the table. */
  boolean allows(String list, Table table, String clause) {
    return allowed.computeIfAbsent(
        "SELECT %s FROM %s WHERE 1 = 0%s".formatted(list, table.sql(), clause),
        sql -> session.attempt(() -> probe(sql)).isEmpty());
  }

  private void probe(String sql) {
    try {
      session.jdbc().execute(sql);
    } catch (DataAccessException e) {
      throw SqlErrors.isForbidden(e) ? new RowsRefused("it is not allowed") : e;
    }
  }
}
