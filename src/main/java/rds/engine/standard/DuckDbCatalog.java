package rds.engine.standard;

import java.sql.DatabaseMetaData;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;
import rds.database.JdbcSession;
import rds.database.schema.Table;
import rds.database.schema.TableColumn.Fill;

/**
 * DuckDB's own catalog, since its driver tells of no computed columns, and of no index's columns.
 */
final class DuckDbCatalog extends StandardCatalog {
  private static final Pattern NEXT_ID = Pattern.compile("nextval\\(('(?:[^']|'')+')\\)");

  DuckDbCatalog(JdbcSession session) {
    super(session);
  }

  @Override
  protected List<ColumnInfo> columns(DatabaseMetaData meta, Name name) {
    return query(
        "column_name, data_type, is_nullable, column_default, %s FROM duckdb_columns()"
            .formatted(isOld() ? "false" : "is_generated"),
        name,
        "ORDER BY column_index",
        (r, n) ->
            new ColumnInfo(
                r.getString(1),
                r.getString(2),
                r.getBoolean(3),
                r.getBoolean(5) ? Fill.COMPUTED : fill(r.getString(4))));
  }

  private static Fill fill(@Nullable String given) {
    return given == null || given.equals("NULL")
        ? Fill.NOTHING
        : NEXT_ID.matcher(given).matches() ? Fill.IDENTITY : Fill.DEFAULT;
  }

  /** The literal that names the sequence from which a column takes its ids. */
  Optional<String> sequence(Name name, String column) {
    return query(
            "column_name, column_default FROM duckdb_columns()",
            name,
            "AND column_default IS NOT NULL",
            (r, n) -> NEXT_ID.matcher(r.getString(1).equals(column) ? r.getString(2) : ""))
        .stream()
        .filter(Matcher::matches)
        .map(next -> next.group(1))
        .findFirst();
  }

  @Override
  protected List<String> primaryKey(DatabaseMetaData meta, Name name) {
    return query(
        "unnest(constraint_column_names) FROM duckdb_constraints()",
        name,
        "AND constraint_type = 'PRIMARY KEY'",
        (r, n) -> r.getString(1));
  }

  @Override
  protected List<Table.Index> indexes(DatabaseMetaData meta, Name name) {
    List<Table.Index> indexes = new ArrayList<>();
    indexes.addAll(
        query(
            "constraint_column_names, true FROM duckdb_constraints()",
            name,
            "AND constraint_type = 'UNIQUE'",
            index(false)));
    indexes.addAll(
        query(
            "CAST(expressions AS VARCHAR[]), is_unique FROM duckdb_indexes()",
            name,
            "",
            index(true)));
    return indexes;
  }

  private static RowMapper<Table.Index> index(boolean mayQuote) {
    return (r, n) ->
        new Table.Index(
            Stream.of((Object[]) r.getArray(1).getArray())
                .map(String::valueOf)
                .map(part -> mayQuote ? part.replaceAll("^\"|\"$", "").replace("\"\"", "\"") : part)
                .toList(),
            r.getBoolean(2));
  }

  @Override
  protected Optional<List<String>> triggerNames(Name name) {
    return Optional.of(
        isOld()
            ? List.of()
            : query("trigger_name FROM duckdb_triggers()", name, "", (r, n) -> r.getString(1)));
  }

  /** Before version 2 there are no triggers, and computed columns are not marked. */
  private boolean isOld() {
    return session.product().matches("DuckDB v?[01]\\..*");
  }

  private <T> List<T> query(String select, Name name, String end, RowMapper<T> mapper) {
    return session.query(
        ("SELECT %s WHERE database_name = current_database()"
                + " AND schema_name = coalesce(?, current_schema()) AND table_name = ? %s")
            .formatted(select, end),
        mapper,
        name.schema(),
        name.table());
  }
}
