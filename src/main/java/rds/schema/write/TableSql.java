package rds.schema.write;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import rds.schema.ColumnDefinition;
import rds.schema.TableDefinition;
import rds.schema.TableDefinition.Partitioning;
import rds.schema.write.ColumnSql.NearestTypes;

/** Words the statements that create a table, or add a column to it. */
record TableSql(Translation translation, TablePair table, NearestTypes nearest) {
  /**
   * @param columns changes each column first
   * @param constraints those besides the primary key
   */
  List<String> create(
      UnaryOperator<ColumnDefinition> columns, String keyName, List<String> constraints) {
    TableDefinition source = table.source();
    DdlDialect dialect = translation.dialect();
    ColumnSql declaring = new ColumnSql(translation, table, nearest);
    List<String> parts = new ArrayList<>();
    source.columns().forEach(column -> parts.add(declaring.declare(columns.apply(column))));
    KeySql keys = new KeySql(translation, table, column -> "");
    source
        .primaryKey()
        .ifPresent(
            key ->
                translation
                    .listing(keys.label(key), keys.constraint(key, keyName, declaring.inKey()))
                    .ifPresent(parts::add));
    parts.addAll(declaring.tableParts());
    parts.addAll(constraints);
    String rest = translation.exact() ? dialect.options(source.options()) : "";
    Partitioning partitioning = source.partitioning();
    if (partitioning != null) {
      rest +=
          translation
              .listing(
                  "the partitions of " + source.name(),
                  dialect
                      .partitionBy(partitioning, translation.writer(translation::quote))
                      .filter(any -> translation.exact()))
              .orElse("");
    }
    return declaring.around(
        "CREATE TABLE %s (%s)%s"
            .formatted(dialect.sql(table.name()), String.join(", ", parts), rest));
  }

  List<String> add(ColumnDefinition column) {
    ColumnSql declaring = new ColumnSql(translation, table, nearest);
    return declaring.around(
        "ALTER TABLE %s ADD %s"
            .formatted(translation.dialect().sql(table.name()), declaring.declare(column)));
  }

  /** The same table, for a second attempt. */
  TableSql quiet(boolean stillExact) {
    return new TableSql(translation.quiet(stillExact), table, nearest);
  }
}
