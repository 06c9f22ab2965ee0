package rds.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static rds.task.TaskText.block;
import static rds.task.TaskText.element;
import static rds.task.TaskText.field;
import static rds.task.TaskText.key;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rds.Failure;
import rds.Progress;
import rds.database.Ddl;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.TaskDescription;
import rds.protocol.XmlCursor;
import rds.protocol.XmlNames;
import rds.remote.Download;
import rds.remote.RemoteClient;
import rds.value.Column;

/**
 * A remote table, and the local one that mirrors it.
 *
 * @param columns the local name of each column, by its remote one
 */
record LocalCopy(String url, String alias, Map<String, String> columns, List<String> keyColumns) {

  /** Asks the remote site for the table's columns and key. */
  static LocalCopy describe(String url, RemoteClient client, Ddl ddl, Progress progress) {
    try (Download answer =
        client.get(client.resolve(url), Map.of(TaskDescription.HEADER, "1"), progress)) {
      List<Dataset> datasets =
          XmlCursor.read(
              answer.open(),
              answer.charset(),
              answer.uri(),
              in ->
                  ResponseDocument.isAt(in, TaskDescription.ROOT)
                      ? TaskDescription.read(in).datasets()
                      : List.of());
      List<String> key = datasets.size() == 1 ? datasets.get(0).key() : null;
      if (key == null || key.isEmpty()) {
        throw Failure.wrong(
            answer.uri()
                + " is not a table that an RDS site serves. Such a URL ends in /Table/DATABASE/TABLE. For any other feed, write a request task.");
      }
      return new LocalCopy(url, datasets.get(0).alias(), localNames(datasets.get(0), ddl), key);
    }
  }

  /** Names take the engine's own letter case, so that a query need not quote them. */
  private static Map<String, String> localNames(Dataset dataset, Ddl ddl) {
    List<String> remote = dataset.columns().stream().map(Column::name).toList();
    boolean distinct = remote.stream().map(ddl::unquoted).distinct().count() == remote.size();
    Map<String, String> names = new LinkedHashMap<>();
    remote.forEach(name -> names.put(name, distinct ? ddl.unquoted(name) : name));
    return names;
  }

  /** Whether the rows are only numbered, because the table has no key. */
  boolean isNumbered() {
    return keyColumns.stream().allMatch(TableTasks.NUMBER::equalsIgnoreCase);
  }

  /** What a query selects from, given the local table. */
  String from(Table table) {
    return isNumbered()
        ? table.columns().stream()
            .filter(column -> !column.name().equalsIgnoreCase(TableTasks.NUMBER))
            .map(TableColumn::sql)
            .collect(joining(", ", "(SELECT ", " FROM " + table.sql() + ")"))
        : table.sql();
  }

  /** The step that syncs a local table. It lists the fields, so the table keeps its shape. */
  List<String> step(String table) {
    List<String> lines = new ArrayList<>();
    lines.add(element("URL", url));
    lines.add(element("RowAlias", alias));
    lines.add(element("Name", table));
    lines.add(key(keyColumns.stream().map(column -> requireNonNull(columns.get(column))).toList()));
    lines.add(element("CreateTable", "true"));
    lines.add(element("DeleteMissing", "true"));
    lines.add(element("MaxDelete", "100%"));
    columns.forEach((remote, local) -> lines.add(field(local, XmlNames.escape(remote))));
    return block("SyncTable", lines);
  }
}
