package rds.engine.postgres;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.PreparedStatementSetter;
import org.springframework.jdbc.core.RowMapper;
import rds.database.JdbcSession;

/**
 * Has the server keep the plans of the catalog queries that every run makes, since they take longer
 * to plan than to answer. Their values may come in binary, in which a float or a time reads
 * differently.
 */
final class PlannedQueries {
  private static final int USES_BEFORE_KEEPING = 3;

  private static final Map<PGConnection, Boolean> DIRECT =
      Collections.synchronizedMap(new WeakHashMap<>());

  private PlannedQueries() {}

  static <T> List<T> query(
      JdbcSession session, String sql, RowMapper<T> mapper, @Nullable Object... values) {
    int threshold = isDirect(session) ? USES_BEFORE_KEEPING : 0;
    PreparedStatementSetter setter =
        statement -> {
          statement.unwrap(PGStatement.class).setPrepareThreshold(threshold);
          new ArgumentPreparedStatementSetter(values).setValues(statement);
        };
    return session.jdbc().query(sql, setter, mapper);
  }

  static List<String> texts(JdbcSession session, String sql, @Nullable Object... values) {
    return query(session, sql, (r, n) -> r.getString(1), values);
  }

  /** A pooler makes up a process id, and may give each transaction to another of the server's. */
  private static boolean isDirect(JdbcSession session) {
    PGConnection connection = session.call(c -> c.unwrap(PGConnection.class));
    Boolean direct = DIRECT.get(connection);
    if (direct == null) {
      direct = session.count("SELECT pg_backend_pid()") == connection.getBackendPID();
      DIRECT.put(connection, direct);
    }
    return direct;
  }
}
