package rds.database.schema;

import java.util.List;
import java.util.Set;

/**
 * A table with all that bears on a write to it, in one form for all engines. It takes more queries
 * than a {@link Table}, so it is read only when there is something to write.
 *
 * @param foreignKeys those of which it is the child
 * @param filtered whether row security applies, or it is a view, so that a write may not show
 * @param fixed the columns that an insert can fill and no update can change
 * @param deferrableUniques the columns of each unique constraint that can wait for the commit
 */
public record TableSchema(
    Table table,
    List<ForeignKey> foreignKeys,
    List<Trigger> triggers,
    boolean filtered,
    Set<String> fixed,
    List<List<String>> deferrableUniques) {

  /** Whether it stores just what it is given, and nothing else happens. */
  public boolean isPlain() {
    return triggers.isEmpty() && !filtered;
  }

  public List<Trigger> triggersOn(Trigger.Event event) {
    return triggers.stream().filter(trigger -> trigger.events().contains(event)).toList();
  }

  public boolean refersBy(String column) {
    return foreignKeys.stream().anyMatch(key -> key.child().columns().contains(column));
  }
}
