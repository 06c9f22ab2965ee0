package rds.engine.postgres;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.database.Enforcement;
import rds.database.JdbcSession;
import rds.database.schema.ForeignKey;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.database.schema.TableSchema;
import rds.database.schema.Trigger;

/**
 * Switches triggers off by {@code session_replication_role}. {@code DISABLE TRIGGER} would need
 * only the table's owner, but keeps every other writer out until the commit.
 */
final class PostgresEnforcement extends Enforcement {
  private static final String NO_RIGHT = "42501";

  private @Nullable Boolean permitted;

  PostgresEnforcement(JdbcSession session) {
    super(session);
  }

  @Override
  public Optional<String> obstacle(List<Trigger> triggers) {
    if (triggers.stream().anyMatch(Trigger::always)) {
      return Optional.of("a trigger with ENABLE ALWAYS or ENABLE REPLICA cannot be switched off");
    }
    return triggers.isEmpty() || isPermitted()
        ? Optional.empty()
        : Optional.of(
            "this login may not switch triggers off (a superuser can allow it: GRANT SET ON PARAMETER session_replication_role TO %s)"
                .formatted(session.text("SELECT quote_ident(current_user)")));
  }

  /** Hosted servers give this right in ways of their own, so only trying tells. */
  private boolean isPermitted() {
    if (permitted == null) {
      permitted =
          session.call(
              c -> {
                Savepoint before = c.setSavepoint();
                try (Statement statement = c.createStatement()) {
                  statement.execute("SET LOCAL session_replication_role = replica");
                  return true;
                } catch (SQLException e) {
                  if (!NO_RIGHT.equals(e.getSQLState())) {
                    throw e;
                  }
                  return false;
                } finally {
                  c.rollback(before);
                  c.releaseSavepoint(before);
                }
              });
    }
    return permitted;
  }

  @Override
  public void withoutTriggers(Write write, Runnable statement) {
    asReplica(() -> new PostgresReferentialActions(session).around(write, statement));
  }

  /** If the work fails, the rollback restores the role. */
  private void asReplica(Runnable work) {
    String role = session.text("SHOW session_replication_role");
    session.update("SET LOCAL session_replication_role = replica");
    work.run();
    session.update("SET LOCAL session_replication_role = " + role);
  }

  /** Foreign keys and deferrable unique constraints are triggers here. */
  @Override
  public boolean checksWithoutTriggers() {
    return false;
  }

  @Override
  public String keepingParents() {
    return " FOR KEY SHARE";
  }

  @Override
  public void provisionally(TableSchema table, Runnable statement) {
    if (isPermitted()) {
      asReplica(statement);
    } else {
      statement.run();
    }
  }

  @Override
  public void deferring(List<ForeignKey> keys, Runnable work) {
    set(keys, "DEFERRED");
    work.run();
    set(keys, "IMMEDIATE");
    set(
        keys.stream().filter(key -> key.timing() == ForeignKey.Timing.DEFERRED).toList(),
        "DEFERRED");
  }

  /** One that only checks keeps waiting, since a later step may yet satisfy it. */
  @Override
  public void fireDeferredWriters() {
    String names = String.join(", ", new PostgresTriggerBodies(session).deferredWriters());
    if (!names.isEmpty()) {
      session.update("SET CONSTRAINTS " + names + " IMMEDIATE");
      session.update("SET CONSTRAINTS " + names + " DEFERRED");
    }
  }

  @Override
  public void checkDeferred() {
    session.update("SET CONSTRAINTS ALL IMMEDIATE");
  }

  @Override
  public List<String> labels(Table table, TableColumn column) {
    return session.texts(
        "SELECT enumlabel FROM pg_enum JOIN pg_attribute ON atttypid = enumtypid WHERE attrelid = ?::regclass AND attname = ?",
        table.sql(),
        column.name());
  }

  private void set(List<ForeignKey> keys, String timing) {
    if (!keys.isEmpty()) {
      String names = keys.stream().map(this::qualified).distinct().collect(joining(", "));
      session.update("SET CONSTRAINTS " + names + " " + timing);
    }
  }

  private String qualified(ForeignKey key) {
    String schema =
        session.text(
            "SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = ?::regclass",
            key.child().sql());
    return schema + "." + session.quote(key.name());
  }

  @Override
  public List<String> uniqueDefinitions(Table table) {
    return session.texts(
        """
            SELECT regexp_replace(pg_get_indexdef(indexrelid), '^.* USING \\w+ ', '') FROM pg_index
            WHERE indrelid = ?::regclass AND (indisunique OR indisexclusion)""",
        table.sql());
  }
}
