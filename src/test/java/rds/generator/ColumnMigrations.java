package rds.generator;

import static rds.generator.Feature.ADD_COLUMN;
import static rds.generator.Feature.CREATE_TABLE;
import static rds.generator.Feature.DROP_COLUMN;
import static rds.generator.Feature.EXCLUDE;
import static rds.generator.Feature.QUEUE;
import static rds.generator.Feature.RENAME_COLUMN;
import static rds.generator.Feature.WIDEN_COLUMN;

import java.util.List;

/** Changes the columns of the source's tables, and those of the copy as its owner would. */
record ColumnMigrations(
    CaseModel model, Dice dice, LiveDatabase source, LiveDatabase copy, SourceWriter writer) {

  /** Perhaps makes one migration, and says whether it did. */
  boolean migrate() {
    TableModel table = dice.pick(model.tables);
    if (table.has(QUEUE)) {
      return false;
    }
    List<ColumnModel> copied =
        table.columns.stream().filter(column -> column.plain && column.copied).toList();
    ColumnModel column = copied.isEmpty() ? null : dice.pick(copied);
    if (dice.use(ADD_COLUMN, 40)) {
      add(table);
    } else if (column == null) {
      return false;
    } else if (column.type.wider() != column.type && dice.use(WIDEN_COLUMN, 80)) {
      widen(table, column);
    } else if (dice.use(RENAME_COLUMN, 50)) {
      rename(table, column);
    } else if (dice.use(DROP_COLUMN, 50)) {
      alter(source, table, "DROP COLUMN " + column.name);
      table.columns.remove(column);
      leaveBehind(table, column);
    } else {
      return false;
    }
    return true;
  }

  /** Drops or excludes the columns that the source no longer sends, and says if there were any. */
  boolean cureDrift() {
    boolean any = false;
    for (TableModel table : model.tables) {
      for (String column : table.stale) {
        any = true;
        if (dice.use(EXCLUDE)) {
          table.excluded.add(column);
        } else {
          alter(copy, table, "DROP COLUMN " + column);
        }
      }
      table.stale.clear();
    }
    return any;
  }

  private void add(TableModel table) {
    ColumnModel column = model.plainColumn();
    String addition = "ADD COLUMN " + column.name + " ";
    alter(source, table, addition + column.type.sql(source.engine));
    column.inCopy = !table.has(CREATE_TABLE) && dice.chance(60);
    if (column.inCopy) {
      alter(copy, table, addition + column.type.sql(copy.engine));
    }
    table.columns.add(column);
    writer.fill(table, column);
  }

  private void widen(TableModel table, ColumnModel column) {
    column.type = column.type.wider();
    String type = column.type.sql(source.engine);
    switch (source.engine) {
      case POSTGRES -> alter(source, table, "ALTER " + column.name + " TYPE " + type);
      case MARIADB -> alter(source, table, "MODIFY " + column.name + " " + type);
      default -> {
        alter(source, table, "ADD COLUMN wider " + type);
        source.sql("UPDATE " + table.name + " SET wider = " + column.name);
        alter(source, table, "DROP COLUMN " + column.name);
        alter(source, table, "RENAME COLUMN wider TO " + column.name);
      }
    }
    writer.fill(table, column);
  }

  private void rename(TableModel table, ColumnModel column) {
    String name = "c" + model.next();
    String renaming = "RENAME COLUMN " + column.name + " TO " + name;
    alter(source, table, renaming);
    if (table.listsFields()) {
      column.name = name;
    } else if (dice.chance(40)) {
      alter(copy, table, renaming);
      column.name = name;
      column.copyName = name;
      column.copied = false;
    } else {
      ColumnModel renamed = new ColumnModel(name, column.type);
      renamed.plain = true;
      renamed.inCopy = false;
      table.columns.set(table.columns.indexOf(column), renamed);
      leaveBehind(table, column);
    }
  }

  /** A step that lists its fields is edited at once, so its column does not go stale. */
  private static void leaveBehind(TableModel table, ColumnModel column) {
    if (!table.listsFields()) {
      table.stale.add(column.copyName);
    }
  }

  private static void alter(LiveDatabase side, TableModel table, String change) {
    side.sql("ALTER TABLE " + table.name + " " + change);
  }
}
