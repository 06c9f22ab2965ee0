package rds.shared;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.value.Converter;
import rds.value.Literals;

/** A table as the log sees it: the columns that hold values, those of its primary key first. */
record SharedTable(Table table, List<TableColumn> columns) {
  static SharedTable of(Table table) {
    return new SharedTable(
        table,
        Stream.concat(
                table.primaryKey().stream().map(name -> table.column(name).orElseThrow()),
                table.columns().stream()
                    .filter(column -> column.fill() != TableColumn.Fill.COMPUTED))
            .distinct()
            .map(column -> column.typed(Literals.TYPE))
            .toList());
  }

  /** Every table whose rows travel in the log. */
  static List<String> names(Session session) {
    return session
        .jdbc()
        .queryForList(
            "SELECT name FROM main.sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'rds_shared*' ORDER BY 1",
            String.class);
  }

  /** Throws if a row of the table breaks a foreign key. */
  static void checkReferences(
      Session session, String table, Function<String, RuntimeException> refusal) {
    String sql = "SELECT parent FROM pragma_foreign_key_check(?) LIMIT 1";
    List<String> parents = session.jdbc().queryForList(sql, String.class, table);
    if (!parents.isEmpty()) {
      throw refusal.apply(
          "A row of %s would refer to one that %s does not have.".formatted(table, parents.get(0)));
    }
  }

  /** No temporary table can hide it under this name. */
  String sql() {
    return "main." + table.sql();
  }

  int keys() {
    return table.primaryKey().size();
  }

  List<String> names() {
    return columns.stream().map(TableColumn::name).toList();
  }

  /** For merging rows of its first columns. */
  MergeTarget target(int width) {
    Converter none = new Converter(Literals.TYPE, null, Literals.TYPE);
    List<MappedColumn> fields =
        columns.stream()
            .limit(width)
            .map(each -> new MappedColumn(each, each.name(), none, null, MappedColumn.Role.SYNCED))
            .toList();
    return new MergeTarget(table, fields, keys(), MergeTarget.Rules.USUAL);
  }
}
