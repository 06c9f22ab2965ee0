package rds.generator;

import static rds.generator.Feature.ABSENT_TABLE;
import static rds.generator.Feature.CREATE_TABLE;
import static rds.generator.Feature.DELETE_MISSING;
import static rds.generator.Feature.LOCAL_CRITERIA;
import static rds.generator.Feature.MATCH_ON;
import static rds.generator.Feature.OWN_IDS;
import static rds.generator.Feature.REWRITING_TRIGGER;
import static rds.generator.Feature.STAMPING_TRIGGER;
import static rds.generator.Feature.SWALLOWING_TRIGGER;
import static rds.generator.Feature.TRIGGERS_OFF;
import static rds.generator.Feature.WRITE_BACK;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import rds.generator.ColumnModel.OnDelete;

/** The copy as the manual says that a run leaves it, worked out in memory. */
final class ExpectedCopy {
  /**
   * A row that the run is to write: {@code old} is null for an insert, {@code now} for a delete.
   */
  record RowWrite(TableModel table, Map<String, String> old, Map<String, String> now) {}

  static final String KEY_TAKEN = "a key is taken by another row";
  static final String ANY = "<any>";
  private static final String NOT = "<not>";

  final DatabaseState state;
  final List<RowWrite> writes = new ArrayList<>();

  /** Why this state cannot be reached, as far as working it out has shown. */
  final List<String> conflicts = new ArrayList<>();

  private final CaseModel model;
  private final DatabaseState actual;
  private final Set<String> badRows;

  /** The source's row for each local row that is to equal one. */
  private final IdentityHashMap<Map<String, String>, Map<String, String>> sourceRows =
      new IdentityHashMap<>();

  /** The same for the local rows whose new values were refused. */
  private final IdentityHashMap<Map<String, String>, Map<String, String>> refused =
      new IdentityHashMap<>();

  private final Set<Map<String, String>> inserted =
      Collections.newSetFromMap(new IdentityHashMap<>());

  /**
   * @param sent the rows that the source's tasks show
   * @param actual the copy after the run, which tells only the ids that its database generated
   * @param badRows the rows that the run reported, which it must have left alone
   */
  ExpectedCopy(
      CaseModel model,
      DatabaseState sent,
      DatabaseState before,
      DatabaseState actual,
      Set<String> badRows) {
    this.model = model;
    this.actual = actual;
    this.badRows = badRows;
    state = before.copy();
    model.tables.forEach(table -> match(table, sent.rows(table)));
    model.tables.forEach(table -> deleteMissing(table, sent.rows(table)));
    model.tables.forEach(this::moveToDeletedParents);
    List.copyOf(writes).forEach(delete -> cascade(delete.table(), delete.old()));
    model.tables.forEach(table -> state.rows(table).forEach(row -> setValues(table, row)));
    model.crossTriggers.forEach(this::allowFor);
  }

  List<DatabaseState.Difference> differences() {
    return state.differences(
        actual,
        (expected, found) ->
            (expected != null && expected.startsWith(NOT))
                ? !expected.equals(NOT + found)
                : (ANY.equals(expected) || Objects.equals(expected, found)));
  }

  static boolean isInScope(TableModel table, Map<String, String> row) {
    return !table.has(LOCAL_CRITERIA) || "1".equals(row.get("origin"));
  }

  /** Finds or adds the local row for each of the source's. */
  private void match(TableModel table, List<Map<String, String>> sent) {
    state.tables().putIfAbsent(table.name, new ArrayList<>());
    for (Map<String, String> incoming : sent) {
      String key = table.sourceKey(incoming);
      Optional<Map<String, String>> found =
          withKey(state, table, key)
              .or(() -> find(state, table, local -> isMatch(table, local, incoming)));
      if (table.has(OWN_IDS)
          && found.filter(row -> !isInScope(table, row)).isPresent()
          && table.has(MATCH_ON, WRITE_BACK)) {
        // A linked row that has left the criteria is left alone.
        continue;
      }
      if (badRows.contains(table.name + " " + key)) {
        found.ifPresent(row -> refused.put(row, incoming));
        // A row whose values are refused may still be linked.
        found
            .filter(row -> table.has(MATCH_ON) && withKey(actual, table, key).isPresent())
            .ifPresent(row -> link(table, row, incoming));
        continue;
      }
      Map<String, String> row = found.orElseGet(() -> insert(table, incoming));
      if (!isInScope(table, row) || sourceRows.putIfAbsent(row, incoming) != null) {
        conflicts.add(KEY_TAKEN);
      }
    }
  }

  private void link(TableModel table, Map<String, String> row, Map<String, String> incoming) {
    if (!table.isLinked(row)) {
      row.put("hq", incoming.get("id"));
      allowForStoringKey(model, table, row);
    }
  }

  /** Storing a key is an update, and the triggers that cannot be suppressed see it. */
  static void allowForStoringKey(CaseModel model, TableModel table, Map<String, String> row) {
    if (model.hasTriggers(table) && !model.canSuppressTriggers()) {
      row.put("touched", ANY);
      if (table.has(REWRITING_TRIGGER)) {
        row.put("amount", ANY);
      }
    }
  }

  private static boolean isMatch(
      TableModel table, Map<String, String> local, Map<String, String> incoming) {
    return table.has(MATCH_ON)
        && !table.isLinked(local)
        && isInScope(table, local)
        && incoming.get("code").equals(local.get("code"));
  }

  private Map<String, String> insert(TableModel table, Map<String, String> incoming) {
    Map<String, String> row =
        new TreeMap<>(table.has(ABSENT_TABLE) ? Map.of() : CaseDdl.LOCAL_DEFAULTS);
    table.key.forEach(column -> row.put(column.copyName, incoming.get(column.name)));
    if (table.has(OWN_IDS)) {
      String key = table.sourceKey(incoming);
      row.put(
          "id", withKey(actual, table, key).map(local -> local.get("id")).orElse("new for " + key));
    }
    state.rows(table).add(row);
    inserted.add(row);
    return row;
  }

  private void deleteMissing(TableModel table, List<Map<String, String>> sent) {
    List<String> keys = sent.stream().map(table::sourceKey).map(table::collated).toList();
    for (Map<String, String> row : List.copyOf(state.rows(table))) {
      if (table.has(DELETE_MISSING)
          && table.isLinked(row)
          && isInScope(table, row)
          && !keys.contains(table.collated(table.copyKey(row)))
          && !badRows.contains(table.name + " " + table.copyKey(row))) {
        state.rows(table).remove(row);
        writes.add(new RowWrite(table, row, null));
      }
    }
  }

  /**
   * A row that the source has moved to a parent which it does not send shares that parent's fate,
   * as the copy's foreign key says. It is reported, since it cannot be stored again.
   */
  private void moveToDeletedParents(TableModel table) {
    for (Map<String, String> row : state.rows(table)) {
      for (ColumnModel column :
          refused.containsKey(row) ? table.references() : List.<ColumnModel>of()) {
        Map<String, String> incoming = refused.get(row);
        TableModel parent = column.foreignKey.parent();
        String key = parent.key.get(0).copyName;
        Optional<Map<String, String>> stored = withKey(actual, table, table.sourceKey(incoming));
        boolean moved = stored.map(now -> now.get(column.name) == null).orElse(true);
        writes.stream()
            .filter(
                delete ->
                    moved
                        && delete.table() == parent
                        && column.foreignKey.atCopy() != OnDelete.NO_ACTION)
            .filter(delete -> delete.old().get(key).equals(incoming.get(column.name)))
            .forEach(
                delete -> {
                  table.mapped().stream()
                      .filter(mapped -> !table.key.contains(mapped))
                      .forEach(mapped -> row.put(mapped.copyName, ANY));
                  row.put(column.name, delete.old().get("id"));
                });
      }
    }
  }

  /** A cascade may take local rows, but never one that the source has sent and the run stored. */
  private void cascade(TableModel parent, Map<String, String> deleted) {
    for (TableModel child : model.copyTables()) {
      for (ColumnModel column : child.references()) {
        if (column.foreignKey.inCopy() && column.foreignKey.parent() == parent) {
          List.copyOf(state.rows(child)).stream()
              .filter(
                  row ->
                      !sourceRows.containsKey(row)
                          && deleted.get("id").equals(row.get(column.name)))
              .forEach(row -> cascade(child, column, row));
        }
      }
    }
  }

  private void cascade(TableModel table, ColumnModel reference, Map<String, String> row) {
    OnDelete action = reference.foreignKey.atCopy();
    if (action == OnDelete.NO_ACTION) {
      conflicts.add("a local row refers to a deleted one");
    } else if (action == OnDelete.SET_NULL) {
      row.remove(reference.name);
      if (table.has(STAMPING_TRIGGER)) {
        row.put("touched", ANY);
      }
    } else if (state.rows(table).remove(row)) {
      cascade(table, row);
    }
  }

  private void setValues(TableModel table, Map<String, String> row) {
    Map<String, String> incoming = sourceRows.get(row);
    if (incoming == null) {
      return;
    }
    Map<String, String> old = new TreeMap<>(row);
    for (ColumnModel column : table.mapped()) {
      String value = incoming.get(column.name);
      DatabaseState.set(row, column.copyName, value == null ? null : stored(table, column, value));
    }
    if (!row.equals(old)) {
      writes.add(new RowWrite(table, inserted.contains(row) ? null : old, row));
      if (table.has(STAMPING_TRIGGER) && !table.has(TRIGGERS_OFF)) {
        // An update that a trigger swallows is made again with triggers off.
        boolean swallowed = table.has(SWALLOWING_TRIGGER) && Obstacles.isBarred(row);
        row.put("touched", swallowed ? ANY : NOT + old.get("touched"));
      }
    }
  }

  private String stored(TableModel table, ColumnModel column, String value) {
    if (!column.needsLookup()) {
      return table.has(CREATE_TABLE) ? value : column.copyType.stored(value);
    }
    Predicate<Map<String, String>> isParent =
        row ->
            value.equals(
                sourceRows.containsKey(row) ? sourceRows.get(row).get("id") : row.get("hq"));
    return find(state, column.foreignKey.parent(), isParent)
        .map(parent -> parent.get("id"))
        .orElse("no parent for " + value);
  }

  /** What the trigger does to a row that the source does not have is the application's affair. */
  private void allowFor(CaseModel.CrossTrigger trigger) {
    TableModel table = trigger.changes();
    String key = table.sourceKey(table.keyOf(1));
    withKey(state, table, key)
        .filter(row -> !trigger.on().has(TRIGGERS_OFF))
        .ifPresent(
            row -> {
              row.put("touched", ANY);
              if (!sourceRows.containsKey(row)) {
                row.put("amount", ANY);
              }
            });
  }

  private static Optional<Map<String, String>> withKey(
      DatabaseState state, TableModel table, String key) {
    return find(
        state, table, row -> table.collated(table.copyKey(row)).equals(table.collated(key)));
  }

  static Optional<Map<String, String>> find(
      DatabaseState state, TableModel table, Predicate<Map<String, String>> test) {
    return state.rows(table).stream().filter(test).findFirst();
  }
}
