package rds.capture;

import java.time.Instant;
import java.util.Optional;
import org.springframework.jdbc.core.JdbcTemplate;
import rds.database.OwnTable;
import rds.database.Session;
import rds.database.schema.Table;

/** How far a requester's steps have come. They lie beside the rows, and commit with them. */
public final class PositionTable {
  private static final OwnTable TABLE =
      OwnTable.of(
              "rds_positions",
              "Following the source's changes",
              "step BIGINT PRIMARY KEY, target VARCHAR(500) NOT NULL, task BIGINT NOT NULL,"
                  + " reached VARCHAR(4000) NOT NULL, compared BIGINT NOT NULL")
          .asExpendable();

  private final Session session;

  /**
   * Where one step stands.
   *
   * @param step tells one source of one table from another
   * @param task differs once the task or the table has been changed
   * @param compared when all rows were last compared
   */
  public record Position(long step, long task, String value, Instant compared) {}

  public PositionTable(Session session) {
    this.session = session;
  }

  public Optional<Position> find(long step) {
    if (!TABLE.exists(session)) {
      return Optional.empty();
    }
    return session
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
    TABLE.prepare(session);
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

  public void forget(long step) {
    session.jdbc().update("DELETE FROM rds_positions WHERE step = ?", step);
  }

  /** Makes the next run of each step that fills this table compare it in full. */
  public void forget(Table table) {
    if (TABLE.exists(session)) {
      session.jdbc().update("DELETE FROM rds_positions WHERE target = ?", table.sql());
    }
  }
}
