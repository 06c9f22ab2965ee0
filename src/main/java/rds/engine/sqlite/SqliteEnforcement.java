package rds.engine.sqlite;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import rds.database.Enforcement;
import rds.database.JdbcSession;
import rds.database.RowsRefused;
import rds.database.schema.ForeignKey;
import rds.database.schema.Table;
import rds.database.schema.TableSchema;
import rds.database.schema.Trigger;

/** A writer is alone and its DDL is transactional, so triggers can be dropped and put back. */
final class SqliteEnforcement extends Enforcement {
  private record Stored(String name, String definition) {}

  SqliteEnforcement(JdbcSession session) {
    super(session);
  }

  @Override
  public Optional<String> obstacle(List<Trigger> triggers) {
    return Optional.empty();
  }

  @Override
  public void withoutTriggers(Write write, Runnable statement) {
    withoutTriggers(statement);
  }

  /**
   * A cascade can fire any table's, so all go, and come back in their order. If the statement
   * fails, the rollback brings them back.
   */
  private void withoutTriggers(Runnable statement) {
    List<Stored> triggers =
        session.query(
            """
                SELECT name, sql FROM main.sqlite_master WHERE type = 'trigger' AND name NOT GLOB 'rds_*'
                  AND tbl_name COLLATE NOCASE NOT IN (SELECT name FROM main.sqlite_master WHERE type = 'view') ORDER BY rowid""",
            (r, n) -> new Stored(r.getString(1), r.getString(2)));
    triggers.forEach(
        trigger -> session.update("DROP TRIGGER main." + session.quote(trigger.name())));
    statement.run();
    triggers.forEach(trigger -> session.update(trigger.definition()));
  }

  @Override
  public void provisionally(TableSchema table, Runnable statement) {
    with(
        "defer_foreign_keys",
        () ->
            with(
                "ignore_check_constraints",
                table.triggers().isEmpty() ? statement : () -> withoutTriggers(statement)));
  }

  /** Ending the pragma forgets what was left to check, so the whole file is checked instead. */
  @Override
  public void deferring(List<ForeignKey> keys, Runnable work) {
    String broken = "SELECT count(*) FROM pragma_foreign_key_check";
    long before = session.count(broken);
    with("defer_foreign_keys", work);
    if (session.count(broken) > before) {
      throw new RowsRefused("FOREIGN KEY constraint failed");
    }
  }

  private void with(String pragma, Runnable work) {
    session.update("PRAGMA " + pragma + " = ON");
    try {
      work.run();
    } finally {
      session.update("PRAGMA " + pragma + " = OFF");
    }
  }

  @Override
  public List<String> uniqueDefinitions(Table table) {
    List<String> written =
        session.texts(
            """
                SELECT substr(sql, instr(sql, '(')) FROM sqlite_master
                WHERE type = 'index' AND tbl_name = ? COLLATE NOCASE AND sql LIKE 'CREATE UNIQUE%'""",
            table.name());
    return Stream.concat(super.uniqueDefinitions(table).stream(), written.stream()).toList();
  }
}
