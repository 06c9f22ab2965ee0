package rds.track;

import java.time.Instant;
import java.util.Optional;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.Table;

/** How far a requester's steps have come. They lie beside the rows, and commit with them. */
public final class Positions {
  private final Session session;

  /**
   * Where one step stands.
   *
   * @param step tells one source of one table from another
   * @param task differs once the task or the table has been changed
   * @param compared when all rows were last compared
   */
  public record Position(long step, long task, String value, Instant compared) {}

  public Positions(Session session) {
    this.session = session;
  }

  public Optional<Position> find(long step) {
    if (!exist()) {
      return Optional.empty();
    }
    return session
        .jdbc()
        .query(
            "SELECT task, reached, compared FROM rds_positions WHERE step = ?",
            (r, n) ->
                new Position(
                    step, r.getLong(1), r.getString(2), Instant.ofEpochMilli(r.getLong(3))),
            step)
        .stream()
        .findFirst();
  }

  /** Makes their table, unless it is there. */
  public void prepare() {
    if (!exist()) {
      String table =
          "rds_positions (step BIGINT PRIMARY KEY, target VARCHAR(500) NOT NULL,"
              + " task BIGINT NOT NULL, reached VARCHAR(4000) NOT NULL, compared BIGINT NOT NULL)";
      try {
        if (!session.dialect().ddlCommits()) {
          // Another task's first run may be making it too, which shows as a refusal once that
          // commits.
          session.attempt(() -> session.define("CREATE TABLE IF NOT EXISTS " + table));
        } else {
          session.define("CREATE TABLE " + table);
        }
      } catch (DataAccessException e) {
        throw SqlErrors.failure(
            "The source follows changes, but the table rds_positions cannot be created here", e);
      }
    }
  }

  public void save(Table table, Position position) {
    Object[] values = {
      table.sql(),
      position.task(),
      position.value(),
      position.compared().toEpochMilli(),
      position.step()
    };
    JdbcTemplate jdbc = session.jdbc();
    String update =
        "UPDATE rds_positions SET target = ?, task = ?, reached = ?, compared = ? WHERE step = ?";
    if (jdbc.update(update, values) == 0) {
      jdbc.update(
          "INSERT INTO rds_positions (target, task, reached, compared, step) VALUES (?, ?, ?, ?, ?)",
          values);
    }
  }

  /** Makes the next run of each step that fills this table compare it in full. */
  public void forget(Table table) {
    if (exist()) {
      session.jdbc().update("DELETE FROM rds_positions WHERE target = ?", table.sql());
    }
  }

  private boolean exist() {
    return session.locate("rds_positions").isPresent();
  }
}
