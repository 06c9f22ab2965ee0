package rds.database;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.database.schema.ForeignKey;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.database.schema.TableSchema;
import rds.database.schema.Trigger;

/**
 * What one session can do about triggers and constraints, for a statement or two. Other sessions
 * and RDS's own triggers are never affected. Standard SQL can do nothing.
 */
public class Enforcement {
  protected final JdbcSession session;

  /**
   * A statement that is about to run.
   *
   * @param values for an update, each quoted column's expression
   */
  public record Write(Table table, Trigger.Event event, Join rows, Map<String, String> values) {}

  protected Enforcement(JdbcSession session) {
    this.session = session;
  }

  /** Why these triggers cannot be kept from firing, as a clause. Empty if they can. */
  public Optional<String> obstacle(List<Trigger> triggers) {
    return triggers.isEmpty()
        ? Optional.empty()
        : Optional.of("this engine cannot switch a trigger off");
  }

  /**
   * Makes the write, which must be inside an attempt, with none of the application's triggers.
   * There must be no {@link #obstacle}.
   */
  public void withoutTriggers(Write write, Runnable statement) {
    statement.run();
  }

  /** Whether the rows that {@link #withoutTriggers} writes are checked as any others are. */
  public boolean checksWithoutTriggers() {
    return true;
  }

  /** What ends a query for parent rows, so that they stay until the commit. */
  public String keepingParents() {
    return "";
  }

  /**
   * Writes values that the same attempt will overwrite, and that no row refers to, with as few
   * triggers and checks as the session may.
   */
  public void provisionally(TableSchema table, Runnable statement) {
    statement.run();
  }

  /**
   * Does the work, inside an attempt, with these foreign keys checked only at its end. None may be
   * {@link ForeignKey.Timing#IMMEDIATE}.
   */
  public void deferring(List<ForeignKey> keys, Runnable work) {
    work.run();
  }

  /** Fires now those triggers that wait for the commit and may write, so that a check sees it. */
  public void fireDeferredWriters() {}

  /** Makes the checks that wait for the commit, in a transaction that will have none. */
  public void checkDeferred() {}

  /** The labels of an enum column; none for any other. */
  public List<String> labels(Table table, TableColumn column) {
    return List.of();
  }

  /** For each unique index, a text that names the columns on which it depends. */
  public List<String> uniqueDefinitions(Table table) {
    return table.indexes().stream()
        .filter(Table.Index::unique)
        .map(index -> String.join(", ", index.columns()))
        .toList();
  }

  /** A condition that a query of a work table has a row. */
  public String exists(String query) {
    return "EXISTS (" + query + ")";
  }

  public boolean cascadesFireTriggers() {
    return true;
  }

  /** Whether a write locks every row that it passes in search of the ones to change. */
  public boolean locksPassedRows() {
    return false;
  }
}
