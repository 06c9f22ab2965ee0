package rds.generator;

import static rds.generator.Feature.ABSENT_TABLE;
import static rds.generator.Feature.CASCADES;
import static rds.generator.Feature.CHANGED_AT;
import static rds.generator.Feature.CIRCLE;
import static rds.generator.Feature.COMPOSITE_KEY;
import static rds.generator.Feature.CROSS_TABLE_TRIGGER;
import static rds.generator.Feature.DEFERRED_KEYS;
import static rds.generator.Feature.EXCLUDE;
import static rds.generator.Feature.FIELDS;
import static rds.generator.Feature.FOLDING_KEYS;
import static rds.generator.Feature.FOREIGN_KEYS;
import static rds.generator.Feature.LOCAL_CHILD_TABLE;
import static rds.generator.Feature.MATCH_ON;
import static rds.generator.Feature.OWN_IDS;
import static rds.generator.Feature.PLAIN_LOGIN;
import static rds.generator.Feature.PLAIN_SOURCE_LOGIN;
import static rds.generator.Feature.QUEUE;
import static rds.generator.Feature.REWRITING_TRIGGER;
import static rds.generator.Feature.SELF_REFERENCE;
import static rds.generator.Feature.SEVERAL_TABLES;
import static rds.generator.Feature.STAMPING_TRIGGER;
import static rds.generator.Feature.STEPS_IN_ANY_ORDER;
import static rds.generator.Feature.SWALLOWING_TRIGGER;
import static rds.generator.Feature.TEXT_KEY;
import static rds.generator.Feature.UNIQUE_COLUMN;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import rds.generator.ColumnModel.ForeignKeyModel;
import rds.generator.ColumnModel.OnDelete;
import rds.testing.Engine;

/** The random tables of one case, and how they relate. */
final class CaseModel {
  /** An {@code AFTER INSERT} trigger of the copy, which changes the first row of another table. */
  record CrossTrigger(TableModel on, TableModel changes) {}

  final Engine source;
  final Engine copy;

  /** Whether the requester's login owns the tables, but is no superuser. */
  final boolean plainLogin;

  /** The same for the responder. */
  final boolean plainSourceLogin;

  /** The synced tables, in the order of their steps. */
  final List<TableModel> tables = new ArrayList<>();

  /** Tables that only the copy has. */
  final List<TableModel> localTables = new ArrayList<>();

  final List<CrossTrigger> crossTriggers = new ArrayList<>();
  private final Dice dice;
  private int serial;

  CaseModel(Dice dice, Engine source, Engine copy) {
    this.dice = dice;
    this.source = source;
    this.copy = copy;
    plainLogin = copy == Engine.POSTGRES && dice.use(PLAIN_LOGIN);
    plainSourceLogin = source == Engine.POSTGRES && dice.use(PLAIN_SOURCE_LOGIN);
    List<TableModel> made = new ArrayList<>();
    for (int left = dice.use(SEVERAL_TABLES) ? dice.between(2, 3) : 1; left > 0; left--) {
      made.add(table("t" + (made.size() + 1)));
    }
    relate(made);
    tables.addAll(made.size() > 1 && dice.use(STEPS_IN_ANY_ORDER) ? dice.shuffled(made) : made);
    if (dice.use(QUEUE)) {
      TableModel queue = new TableModel("queue");
      queue.features.add(QUEUE);
      tables.add(dice.chance(50) ? 0 : tables.size(), withColumns(queue));
    }
  }

  List<TableModel> copyTables() {
    return Stream.concat(tables.stream(), localTables.stream()).toList();
  }

  /** Whether any table has any of these. */
  boolean has(Feature... any) {
    return tables.stream().anyMatch(table -> table.has(any));
  }

  boolean isParent(TableModel table) {
    return tables.stream()
        .flatMap(each -> each.references().stream())
        .anyMatch(column -> column.foreignKey.parent() == table);
  }

  /** Whether new rows may be stored before those that they refer to, and completed later. */
  boolean looksAhead(TableModel table) {
    return table.references().stream()
        .filter(column -> !column.required)
        .anyMatch(column -> column.needsLookup() || refersTo(column.foreignKey.parent(), table));
  }

  private static boolean refersTo(TableModel child, TableModel parent) {
    return child.references().stream().anyMatch(column -> column.foreignKey.parent() == parent);
  }

  /** Whether the engine and the login let a run write without firing triggers. */
  boolean canSuppressTriggers() {
    return copy != Engine.MARIADB && !plainLogin;
  }

  /** Whether a write to this table of the copy sets anything off. */
  boolean hasTriggers(TableModel table) {
    return table.has(REWRITING_TRIGGER, STAMPING_TRIGGER, SWALLOWING_TRIGGER)
        || crossTriggers.stream().anyMatch(trigger -> trigger.on() == table);
  }

  /** A number that the case has not used before, and higher than all that it has. */
  int next() {
    return ++serial;
  }

  /** Steps this large leave the margin within which {@code ChangedAt} checks rows again. */
  String nextVersion() {
    return "" + 400 * next();
  }

  ColumnModel plainColumn() {
    ColumnModel column = new ColumnModel("c" + next(), dice.pick(List.of(ColumnType.values())));
    column.plain = true;
    return column;
  }

  /** A new value for a column. A reference takes one of the rows that its parent table has. */
  String value(ColumnModel column, Function<TableModel, List<Map<String, String>>> rows) {
    if (column.foreignKey != null) {
      List<Map<String, String>> parents = rows.apply(column.foreignKey.parent());
      boolean none = parents.isEmpty() || (!column.required && dice.chance(25));
      return none ? null : dice.pick(parents).get("id");
    }
    return switch (column.name) {
      case "amount" -> "" + dice.between(0, 20);
      case "version" -> nextVersion();
      case "code" -> "code" + next();
      case "place" -> !column.required && dice.chance(15) ? null : "" + next();
      default -> dice.chance(20) ? null : dice.pick(column.type.samples);
    };
  }

  private TableModel table(String name) {
    TableModel table = new TableModel(name);
    for (Feature feature : Feature.values()) {
      if (feature.suits(table, this) && dice.use(feature, 75)) {
        table.features.add(feature);
      }
    }
    return withColumns(table);
  }

  private TableModel withColumns(TableModel table) {
    ColumnModel id =
        new ColumnModel("id", table.has(TEXT_KEY) ? ColumnType.TEXT : ColumnType.INTEGER);
    id.copyName = table.has(OWN_IDS) ? "hq" : "id";
    table.key.add(id);
    if (table.has(COMPOSITE_KEY)) {
      table.key.add(new ColumnModel("part", ColumnType.TEXT));
    }
    add(table, "amount", ColumnType.INTEGER).required = true;
    if (table.has(UNIQUE_COLUMN)) {
      ColumnModel place = add(table, "place", ColumnType.INTEGER);
      place.unique = true;
      place.required = dice.chance(40);
    }
    if (table.has(MATCH_ON)) {
      add(table, "code", ColumnType.TEXT).unique = true;
    }
    if (table.has(CHANGED_AT)) {
      add(table, "version", ColumnType.BIGINT);
    }
    for (int left = dice.between(1, 3); left > 0; left--) {
      ColumnModel column = plainColumn();
      column.copyName = table.has(FIELDS) && dice.chance(50) ? "my_" + column.name : column.name;
      column.excluded = left == 1 && (table.has(EXCLUDE) || (table.has(FIELDS) && dice.chance(30)));
      if (column.excluded && table.has(EXCLUDE)) {
        table.excluded.add(column.name);
      }
      table.columns.add(column);
    }
    if (table.has(ABSENT_TABLE)) {
      table.columns.forEach(column -> column.inCopy = false);
    }
    return table;
  }

  private static ColumnModel add(TableModel table, String name, ColumnType type) {
    ColumnModel column = new ColumnModel(name, type);
    table.columns.add(column);
    return column;
  }

  private void relate(List<TableModel> made) {
    for (int i = 0; i < made.size(); i++) {
      TableModel table = made.get(i);
      TableModel earlier = made.get(dice.between(0, Math.max(0, i - 1)));
      if (i > 0 && canRefer(table, earlier) && dice.use(FOREIGN_KEYS, 85)) {
        refer(table, earlier, false);
        if (canRefer(earlier, table) && dice.use(CIRCLE, 70)) {
          refer(earlier, table, true);
        }
      }
      if (canRefer(table, table) && dice.use(SELF_REFERENCE, 60)) {
        refer(table, table, true);
      }
    }
    List<TableModel> present =
        dice.shuffled(made.stream().filter(table -> !table.has(ABSENT_TABLE)).toList());
    if (!present.isEmpty()
        && !present.get(0).has(COMPOSITE_KEY, FOLDING_KEYS)
        && dice.use(LOCAL_CHILD_TABLE)) {
      TableModel local = withColumns(new TableModel("local_child"));
      refer(local, present.get(0), false);
      localTables.add(local);
    }
    if (present.size() > 1 && dice.use(CROSS_TABLE_TRIGGER)) {
      crossTriggers.add(new CrossTrigger(present.get(0), present.get(1)));
    }
  }

  private static boolean canRefer(TableModel child, TableModel parent) {
    return !parent.has(COMPOSITE_KEY, FOLDING_KEYS)
        && !(parent.has(OWN_IDS) && child.has(ABSENT_TABLE, EXCLUDE));
  }

  private void refer(TableModel child, TableModel parent, boolean closesCircle) {
    ColumnModel column = add(child, parent.name + "_id", parent.key.get(0).type);
    boolean deferred = copy != Engine.MARIADB && dice.use(DEFERRED_KEYS, 80);
    boolean mayRequire = !closesCircle || (deferred && !parent.has(OWN_IDS) && !child.has(OWN_IDS));
    column.required = mayRequire && dice.chance(40);
    column.inCopy = !child.has(ABSENT_TABLE);
    // SET NULL is an update: it would not set the source's version, and would fire the copy's
    // triggers. A swallowed cascade would leave the database itself broken.
    column.foreignKey =
        new ForeignKeyModel(
            parent,
            onDelete(!column.required && !child.has(CHANGED_AT)),
            child.has(SWALLOWING_TRIGGER)
                ? OnDelete.NO_ACTION
                : onDelete(!column.required && !child.has(REWRITING_TRIGGER)),
            column.inCopy && !parent.has(ABSENT_TABLE),
            deferred);
  }

  private OnDelete onDelete(boolean maySetNull) {
    if (!dice.use(CASCADES, 75)) {
      return OnDelete.NO_ACTION;
    }
    return maySetNull && dice.chance(40) ? OnDelete.SET_NULL : OnDelete.CASCADE;
  }
}
