package rds.merge.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import rds.database.Join;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.schema.TableColumn;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/** The expressions of a SELECT, each with the type to read it as. */
public final class SelectList {
  private final StringJoiner sql = new StringJoiner(", ", "SELECT ", " FROM ");
  private final List<ValueType> types = new ArrayList<>();

  public SelectList add(String expression, ValueType type) {
    sql.add(expression);
    types.add(type);
    return this;
  }

  /** Adds columns of the table that has this name or alias. */
  public SelectList add(String table, List<TableColumn> columns) {
    columns.forEach(column -> add(table + "." + column.sql(), column.type()));
    return this;
  }

  /** Adds an integer, such as a staged row's number. */
  public SelectList number(String expression) {
    return add(expression, ValueType.of(FieldType.INTEGER));
  }

  public void scan(Session session, Join pairs, Consumer<Row> consumer) {
    scan(session, session.dialect().from(pairs), consumer);
  }

  /** Reads the rows of what follows FROM. */
  public void scan(Session session, String from, Consumer<Row> consumer) {
    session.scan(Query.of(sql + from), ResultColumn.first(types), consumer);
  }
}
