package rds.source;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.Names;
import rds.database.Session;
import rds.database.schema.Table;
import rds.schema.DatabaseDefinition;
import rds.schema.ForeignKeyDefinition;
import rds.schema.Narrowing.Sending;
import rds.schema.ObjectName;
import rds.schema.TableDefinition;
import rds.task.Field;
import rds.task.Mask;
import rds.task.ServeStep;

/**
 * The masks of a whole database. Each spreads to the columns that would give its values away: along
 * foreign keys, and to the tables that inherit it.
 */
final class SchemaMasks {
  private record TableAndColumn(ObjectName table, String column) {}

  /**
   * @param forNull whether Null spreads this way too, which it must not to a parent's key
   */
  private record Link(TableAndColumn to, boolean forNull) {}

  private final Map<TableAndColumn, Mask> masks = new HashMap<>();
  private final Map<TableAndColumn, List<Link>> links = new HashMap<>();

  /** The fields of {@code named} must all be columns of their tables. */
  SchemaMasks(Session session, DatabaseDefinition whole, Map<ObjectName, ServeStep> named) {
    Deque<TableAndColumn> left = new ArrayDeque<>();
    for (TableDefinition table : whole.tables()) {
      ServeStep step = named.get(table.name());
      for (Field field : step == null ? List.<Field>of() : step.fields()) {
        if (field.mask() != null) {
          String column = Names.find(field.name(), table.columnNames(), it -> it).orElseThrow();
          left.add(new TableAndColumn(table.name(), column));
          masks.put(left.getLast(), field.mask());
        }
      }
    }
    if (left.isEmpty()) {
      return;
    }
    whole.tables().forEach(table -> link(session, table, whole));
    while (!left.isEmpty()) {
      TableAndColumn from = left.remove();
      Mask mask = requireNonNull(masks.get(from));
      for (Link link : links.getOrDefault(from, List.of())) {
        if ((mask != Mask.NULL || link.forNull()) && masks.putIfAbsent(link.to(), mask) == null) {
          left.add(link.to());
        }
      }
    }
  }

  boolean isEmpty() {
    return masks.isEmpty();
  }

  Optional<Mask> of(ObjectName table, String column) {
    return Optional.ofNullable(masks.get(new TableAndColumn(table, column)));
  }

  Sending sending(ObjectName table, String column) {
    return of(table, column)
        .map(mask -> mask == Mask.NULL ? Sending.NULL : Sending.HASHED)
        .orElse(Sending.VALUE);
  }

  private void link(Session session, TableDefinition table, DatabaseDefinition whole) {
    for (ForeignKeyDefinition key :
        table.withPartitions().flatMap(part -> part.foreignKeys().stream()).toList()) {
      for (int i = 0; i < Math.min(key.columns().size(), key.parentColumns().size()); i++) {
        TableAndColumn child = new TableAndColumn(table.name(), key.columns().get(i));
        TableAndColumn parent = new TableAndColumn(key.parent(), key.parentColumns().get(i));
        link(parent, child, true);
        link(child, parent, false);
      }
    }
    List<String> descendants =
        session.catalog().hasDescendants()
            ? session.table(table.name().written()).map(Table::descendants).orElse(List.of())
            : List.of();
    for (TableDefinition other :
        descendants.isEmpty() ? List.<TableDefinition>of() : whole.tables()) {
      if (session.locate(other.name().written()).filter(descendants::contains).isPresent()) {
        for (String column : table.columnNames()) {
          link(
              new TableAndColumn(table.name(), column),
              new TableAndColumn(other.name(), column),
              true);
        }
      }
    }
  }

  private void link(TableAndColumn from, TableAndColumn to, boolean forNull) {
    links.computeIfAbsent(from, any -> new ArrayList<>()).add(new Link(to, forNull));
  }
}
