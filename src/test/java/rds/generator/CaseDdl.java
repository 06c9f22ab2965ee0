package rds.generator;

import static java.util.stream.Collectors.joining;
import static rds.generator.Feature.ABSENT_TABLE;
import static rds.generator.Feature.CHECK_CONSTRAINT;
import static rds.generator.Feature.MANY_ROWS;
import static rds.generator.Feature.OWN_IDS;
import static rds.generator.Feature.PARTITIONS;
import static rds.generator.Feature.PRELOADED;
import static rds.generator.Feature.QUEUE;
import static rds.generator.Feature.ROW_POLICY;
import static rds.generator.Feature.SOURCE_POLICY;
import static rds.generator.Feature.WRITE_BACK;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import rds.generator.ColumnModel.ForeignKeyModel;
import rds.testing.Engine;

/** Creates a case's tables on both sides, with their first rows. */
record CaseDdl(CaseModel model, Dice dice, LiveDatabase source, LiveDatabase copy) {
  /** The value of {@code amount} that a copy's check refuses. */
  static final String REFUSED_AMOUNT = "13";

  /** A policy or a swallowing trigger bars the rows whose {@code amount} is a multiple of this. */
  static final int BARRED_MULTIPLE = 5;

  /** What a new row of the copy gets in its unmapped columns. */
  static final Map<String, String> LOCAL_DEFAULTS = Map.of("note", "new", "origin", "1");

  private static final int OWN_ID_OFFSET = 500;

  void create() {
    Map<TableModel, List<Map<String, String>>> rows = firstRows();
    source.withoutForeignKeys(
        () -> model.tables.forEach(table -> atSource(table, rows.get(table))));
    List<TableModel> present =
        model.copyTables().stream().filter(table -> !table.has(ABSENT_TABLE)).toList();
    boolean preloaded = dice.use(PRELOADED);
    copy.withoutForeignKeys(
        () ->
            present.forEach(
                table ->
                    atCopy(table, preloaded && !table.has(QUEUE) ? rows.get(table) : List.of())));
    model.tables.forEach(table -> addForeignKeys(source, table));
    present.forEach(table -> addForeignKeys(copy, table));
    new TriggerDdl(model, copy).create();
  }

  /** Drops a source's table and makes it again, as restoring it alone from a dump does. */
  void replace(TableModel table, List<Map<String, String>> rows) {
    source.sql("DROP TABLE " + table.name);
    atSource(table, rows);
    addForeignKeys(source, table);
  }

  private Map<TableModel, List<Map<String, String>>> firstRows() {
    Map<TableModel, List<Map<String, String>>> rows = new HashMap<>();
    for (TableModel table : model.copyTables()) {
      // Runs compare from 32 rows on.
      table.lastKey = dice.use(MANY_ROWS, 70) ? dice.between(33, 45) : dice.between(2, 7);
      rows.put(table, IntStream.rangeClosed(1, table.lastKey).mapToObj(table::keyOf).toList());
    }
    for (TableModel table : model.copyTables()) {
      for (Map<String, String> row : rows.get(table)) {
        table.columns.forEach(
            column -> DatabaseState.set(row, column.name, model.value(column, rows::get)));
        row.replace("amount", REFUSED_AMOUNT, "1");
      }
    }
    return rows;
  }

  private void atSource(TableModel table, List<Map<String, String>> rows) {
    List<String> parts = new ArrayList<>();
    Map<String, ColumnType> types = new LinkedHashMap<>();
    for (ColumnModel column : table.allColumns()) {
      types.put(column.name, column.type);
      boolean generated = table.has(WRITE_BACK) && table.key.contains(column);
      parts.add(generated ? generatedId(source, "BY DEFAULT") : declared(source, column));
    }
    if (table.has(QUEUE)) {
      parts.add("sent INT NOT NULL DEFAULT 0");
    }
    if (!table.has(WRITE_BACK)) {
      parts.add(primaryKey(table));
    }
    createTable(source, table, parts);
    if (table.has(SOURCE_POLICY)) {
      createPolicies(source, table, "FOR SELECT USING (" + CaseTasks.SHOWN + ")");
    }
    if (!rows.isEmpty()) {
      source.sql(source.insert(table.name, types, rows));
    }
  }

  private void atCopy(TableModel table, List<Map<String, String>> sourceRows) {
    List<String> parts = new ArrayList<>();
    Map<String, ColumnType> types = new LinkedHashMap<>();
    if (table.has(OWN_IDS)) {
      parts.add(generatedId(copy, dice.chance(50) ? "ALWAYS" : "BY DEFAULT"));
      types.put("id", ColumnType.INTEGER);
    }
    for (ColumnModel column : table.allColumns()) {
      types.put(column.copyName, column.type);
      parts.add(
          declared(copy, column)
              + (column.copyName.equals("hq") && dice.chance(60) ? " UNIQUE" : ""));
    }
    parts.add("note VARCHAR(20) DEFAULT 'new', origin INT DEFAULT 1, touched INT");
    if (!table.has(OWN_IDS)) {
      parts.add(primaryKey(table));
    }
    if (table.has(CHECK_CONSTRAINT)) {
      parts.add("CHECK (amount <> " + REFUSED_AMOUNT + ")");
    }
    createTable(copy, table, parts);
    if (table.has(ROW_POLICY)) {
      String allowed = "USING (amount % " + BARRED_MULTIPLE + " <> 0)";
      createPolicies(
          copy,
          table,
          "FOR SELECT USING (true)",
          "FOR INSERT WITH CHECK (true)",
          "FOR UPDATE " + allowed + " WITH CHECK (true)",
          "FOR DELETE " + allowed);
    }
    if (!sourceRows.isEmpty()) {
      types.put("note", ColumnType.TEXT);
      copy.sql(
          copy.insert(
              table.name, types, sourceRows.stream().map(row -> local(table, row)).toList()));
    }
  }

  private static Map<String, String> local(TableModel table, Map<String, String> sourceRow) {
    Map<String, String> row = new HashMap<>(Map.of("note", "about " + sourceRow.get("id")));
    for (ColumnModel column : table.allColumns()) {
      String value = sourceRow.get(column.name);
      row.put(column.copyName, column.needsLookup() && value != null ? ownId(value) : value);
    }
    if (table.has(OWN_IDS)) {
      row.put("id", ownId(sourceRow.get("id")));
    }
    return row;
  }

  private static String ownId(String sourceId) {
    return "" + (OWN_ID_OFFSET - Integer.parseInt(sourceId));
  }

  private void createTable(LiveDatabase side, TableModel table, List<String> parts) {
    if (side.engine != Engine.POSTGRES) {
      parts.addAll(foreignKeys(side, table));
    }
    boolean partitioned = table.has(PARTITIONS) && side.engine == Engine.POSTGRES;
    side.sql(
        "CREATE TABLE %s (%s)%s"
            .formatted(
                table.name,
                String.join(", ", parts),
                partitioned ? " PARTITION BY HASH (id)" : ""));
    List<String> made = new ArrayList<>(List.of(table.name));
    for (int i = 0; partitioned && i < 2; i++) {
      made.add(table.name + "_" + i);
      side.sql(
          "CREATE TABLE %1$s_%2$d PARTITION OF %1$s FOR VALUES WITH (MODULUS 2, REMAINDER %2$d)"
              .formatted(table.name, i));
    }
    if (side == source ? model.plainSourceLogin : model.plainLogin) {
      made.forEach(name -> side.sql("ALTER TABLE " + name + " OWNER TO " + SitePair.PLAIN_LOGIN));
    }
  }

  private static void createPolicies(LiveDatabase side, TableModel table, String... policies) {
    side.sql("ALTER TABLE " + table.name + " ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
    for (int i = 0; i < policies.length; i++) {
      side.sql("CREATE POLICY p%d ON %s %s".formatted(i, table.name, policies[i]));
    }
  }

  /** PostgreSQL cannot refer to a table that is not there yet. */
  private void addForeignKeys(LiveDatabase side, TableModel table) {
    if (side.engine == Engine.POSTGRES) {
      foreignKeys(side, table)
          .forEach(key -> side.sql("ALTER TABLE " + table.name + " ADD " + key));
    }
  }

  private List<String> foreignKeys(LiveDatabase side, TableModel table) {
    List<String> clauses = new ArrayList<>();
    for (ColumnModel column : table.references()) {
      ForeignKeyModel key = column.foreignKey;
      if (side == source || key.inCopy()) {
        clauses.add(
            "FOREIGN KEY (%s) REFERENCES %s (id) ON DELETE %s%s"
                .formatted(
                    column.name,
                    key.parent().name,
                    (side == source ? key.atSource() : key.atCopy()).name().replace('_', ' '),
                    side == copy && key.deferred() ? " DEFERRABLE INITIALLY DEFERRED" : ""));
      }
    }
    return clauses;
  }

  private String declared(LiveDatabase side, ColumnModel column) {
    return "%s %s%s%s"
        .formatted(
            side == source ? column.name : column.copyName,
            column.type.sql(side.engine),
            column.required ? " NOT NULL" : "",
            column.unique ? " UNIQUE" : "");
  }

  private static String generatedId(LiveDatabase side, String when) {
    return side.pick(
        "id INT GENERATED " + when + " AS IDENTITY (START WITH 1000) PRIMARY KEY",
        "id INT AUTO_INCREMENT PRIMARY KEY",
        "id INTEGER PRIMARY KEY AUTOINCREMENT");
  }

  private static String primaryKey(TableModel table) {
    return table.key.stream()
        .map(column -> column.name)
        .collect(joining(", ", "PRIMARY KEY (", ")"));
  }
}
