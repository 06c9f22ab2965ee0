package rds.generator;

import static java.util.stream.Collectors.joining;
import static rds.generator.Feature.CHANGED_AT;
import static rds.generator.Feature.CREATE_TABLE;
import static rds.generator.Feature.DELETE_MISSING;
import static rds.generator.Feature.LOCAL_CRITERIA;
import static rds.generator.Feature.MATCH_ON;
import static rds.generator.Feature.QUEUE;
import static rds.generator.Feature.SKIP_BAD_ROWS;
import static rds.generator.Feature.SOURCE_FILTER;
import static rds.generator.Feature.SOURCE_POLICY;
import static rds.generator.Feature.TRACK;
import static rds.generator.Feature.TRIGGERS_OFF;
import static rds.generator.Feature.WRITE_BACK;

import java.util.LinkedHashMap;
import java.util.Map;

/** The XML of a case's tasks, as its tables now are. */
record CaseTasks(CaseModel model, String name) {
  /** A source's filter hides the rows whose {@code amount} is a multiple of this. */
  static final int HIDDEN_MULTIPLE = 7;

  static final String SHOWN = "amount % " + HIDDEN_MULTIPLE + " != 0";

  /** The steps of each response task. A queue has its own, since it cannot follow changes. */
  Map<String, String> responses() {
    Map<String, String> tasks = new LinkedHashMap<>();
    model.tables.forEach(
        table -> tasks.merge(responseName(table), response(table), String::concat));
    return tasks;
  }

  String request() {
    return model.tables.stream().map(this::request).collect(joining());
  }

  private String responseName(TableModel table) {
    return table.has(QUEUE) ? name + "-queue" : name;
  }

  private static String response(TableModel table) {
    String alias = element("RowAlias", table.name);
    if (table.has(QUEUE)) {
      String columns =
          table.allColumns().stream().map(column -> column.name).collect(joining(", "));
      return step(
              "SyncTable",
              element("SQL", "SELECT " + columns + " FROM queue WHERE sent = 0") + alias)
          + step("RunSQL", element("SQL", "UPDATE queue SET sent = 1 WHERE sent = 0"));
    }
    return step(
        "SyncTable",
        element("Name", table.name)
            + alias
            + element("Key", table.key.stream().map(column -> column.name).collect(joining(", ")))
            + (table.has(SOURCE_POLICY) ? "" : when(table, SOURCE_FILTER, "SQLCriteria", SHOWN))
            + when(table, TRACK, "Track", table.name)
            + when(table, CHANGED_AT, "ChangedAt", "version")
            + when(table, WRITE_BACK, "AllowInsert", table.name));
  }

  private String request(TableModel table) {
    return step(
        "SyncTable",
        element("URL", SitePair.REMOTE + ":?task=" + responseName(table))
            + element("Name", table.name)
            + element("RowAlias", table.name)
            + element(
                "Key", table.key.stream().map(column -> column.copyName).collect(joining(", ")))
            + when(table, CREATE_TABLE, "CreateTable", "true")
            + when(table, DELETE_MISSING, "DeleteMissing", "true")
            + when(table, DELETE_MISSING, "MaxDelete", "100%")
            + when(table, SKIP_BAD_ROWS, "BadRows", "Skip")
            + when(table, LOCAL_CRITERIA, "SQLCriteria", "origin = 1")
            + when(table, MATCH_ON, "MatchOn", "code")
            + when(table, WRITE_BACK, "WriteBack", "Insert")
            + when(table, TRIGGERS_OFF, "Triggers", "Off")
            + (table.excluded.isEmpty()
                ? ""
                : element("Exclude", String.join(", ", table.excluded)))
            + (table.listsFields()
                ? table.mapped().stream().map(CaseTasks::field).collect(joining())
                : ""));
  }

  private static String field(ColumnModel column) {
    String alias = column.name.equals(column.copyName) ? "" : element("Alias", column.name);
    String lookup =
        column.needsLookup()
            ? element(
                "Lookup",
                element("Table", column.foreignKey.parent().name) + element("Match", "hq"))
            : "";
    return element("Field", element("Name", column.copyName) + alias + lookup);
  }

  private static String when(TableModel table, Feature feature, String name, String content) {
    return table.has(feature) ? element(name, content) : "";
  }

  private static String step(String name, String content) {
    return "\n  " + element(name, content);
  }

  private static String element(String name, String content) {
    return "<" + name + ">" + content + "</" + name + ">";
  }
}
