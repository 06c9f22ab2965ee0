package rds.generator.branches;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rds.testing.Engine;

/**
 * Parents and their children. Every row has a label that nobody changes, and two texts. The tables
 * stay from case to case, since making them would cost more than a case.
 *
 * @param ownIds whether each site numbers its rows itself. Otherwise the label is the key.
 */
record Schema(boolean ownIds, boolean tracked) {
  String parents() {
    return prefix() + "parents";
  }

  String children() {
    return prefix() + "children";
  }

  List<String> tables() {
    return List.of(parents(), children());
  }

  /** The column that a child's {@code parent} refers to. */
  String id() {
    return ownIds ? "id" : "label";
  }

  List<String> ddl(Engine engine, boolean office) {
    String counted = engine.pick("SERIAL", "INT AUTO_INCREMENT", "INTEGER", "") + " PRIMARY KEY";
    String columns =
        (ownIds
                ? "id %s%s, %slabel VARCHAR(20) NOT NULL"
                    .formatted(
                        counted,
                        engine == Engine.SQLITE ? " AUTOINCREMENT" : "",
                        office ? "" : "hq INT UNIQUE, ")
                : "label VARCHAR(20) PRIMARY KEY")
            + ", a VARCHAR(20), b VARCHAR(20), edited INT";
    return List.of(
        "CREATE TABLE %s (%s)".formatted(parents(), columns),
        "CREATE TABLE %s (%s, parent %s NOT NULL, FOREIGN KEY (parent) REFERENCES %s (%s)%s)"
            .formatted(
                children(),
                columns,
                ownIds ? "INT" : "VARCHAR(20)",
                parents(),
                id(),
                ownIds == tracked ? " ON DELETE CASCADE" : ""));
  }

  String response() {
    String step =
        "<SyncTable><Name>%s</Name><RowAlias>%1$s</RowAlias><Key>%s</Key><AllowInsert>%1$s</AllowInsert>"
            + "<AllowUpdate>%1$s</AllowUpdate><AllowDelete>%1$s</AllowDelete>"
            + (tracked ? "<Track>%1$s</Track>" : "")
            + "</SyncTable>";
    return task(tables().stream().map(table -> step.formatted(table, id())));
  }

  String request(String url, String policy) {
    String step =
        "<SyncTable><URL>%s</URL><Name>%s</Name><RowAlias>%2$s</RowAlias><OnConflict>%s</OnConflict>"
            + "<WriteBack>Insert, Update, Delete</WriteBack><DeleteMissing>true</DeleteMissing>"
            + "<MaxDelete>100%%</MaxDelete>%s</SyncTable>";
    return task(tables().stream().map(table -> step.formatted(url, table, policy, mapping(table))));
  }

  private String mapping(String table) {
    if (!ownIds) {
      return "<Key>label</Key>";
    }
    String lookup = "<Lookup><Table>" + parents() + "</Table><Match>hq</Match></Lookup>";
    return "<Key>hq</Key><MatchOn>label</MatchOn><Field><Name>hq</Name><Alias>id</Alias></Field>"
        + Stream.of("label", "a", "b", "edited")
            .map("<Field><Name>%s</Name></Field>"::formatted)
            .collect(Collectors.joining())
        + (table.equals(parents()) ? "" : "<Field><Name>parent</Name>" + lookup + "</Field>");
  }

  private String prefix() {
    return (ownIds ? "own_" : "same_") + (tracked ? "tracked_" : "");
  }

  private static String task(Stream<String> steps) {
    return steps.collect(Collectors.joining("", "<Task>", "</Task>"));
  }
}
