package rds.respond;

import static java.util.stream.Collectors.joining;

import java.util.List;
import rds.Names;
import rds.SqlLexer;
import rds.capture.QueryShape;
import rds.capture.QueryShape.TableUse;
import rds.database.Query;
import rds.database.Session;
import rds.database.schema.Table;
import rds.task.Field;
import rds.task.ServeStep;

/** The key that a response step declares, or else its table does. */
public final class DeclaredKey {
  private DeclaredKey() {}

  /** Its columns as the stream names them; none unless all of them are sent. */
  public static List<String> of(Session session, ServeStep step) {
    List<String> key = step.key().isEmpty() ? primaryKey(session, step.from()) : step.key();
    if (step.fields().isEmpty()) {
      return key;
    }
    List<String> sent =
        key.stream()
            .flatMap(
                column ->
                    Names.find(column, step.fields(), Field::name)
                        .or(() -> Names.find(column, step.fields(), Field::alias))
                        .stream())
            .map(Field::alias)
            .toList();
    return sent.size() == key.size() ? sent : List.of();
  }

  /** A query has its table's key if each of its rows is one row of that table, with that key. */
  private static List<String> primaryKey(Session session, ServeStep.From from) {
    if (from instanceof ServeStep.Named named) {
      return named.content() ? List.of() : primaryKey(session, named.name());
    }
    QueryShape query = new QueryShape(Query.of(((ServeStep.Sql) from).text()), session.dialect());
    List<TableUse> tables = query.tables();
    if (tables.size() != 1
        || !tables.get(0).driving()
        || query.acrossRows().isPresent()
        || query.unrepeatable().isPresent()) {
      return List.of();
    }
    TableUse table = tables.get(0);
    List<String> key =
        primaryKey(session, table.name().stream().map(SqlLexer::unquoted).collect(joining(".")));
    return key.stream().allMatch(column -> query.selects(table, column)) ? key : List.of();
  }

  private static List<String> primaryKey(Session session, String table) {
    return session.table(table).map(Table::primaryKey).orElse(List.of());
  }
}
