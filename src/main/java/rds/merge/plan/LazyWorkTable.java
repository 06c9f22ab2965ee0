package rds.merge.plan;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import rds.database.Batch;
import rds.database.Join;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.WorkTable;
import rds.database.schema.TableColumn;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/** A work table that is created when it is first needed. */
public final class LazyWorkTable {
  public static final String NUMBER = Join.WORK + "." + WorkTable.NUMBER;
  public static final ValueType NUMBER_TYPE = ValueType.of(FieldType.INTEGER);

  private static final int BATCH_BYTES = 1 << 19;

  public final WorkTable table;
  private final Session session;
  private boolean created;

  public LazyWorkTable(Session session, WorkTable table) {
    this.session = session;
    this.table = table;
  }

  public String name() {
    return table.name();
  }

  /** Must not be first called inside an attempt, whose rollback could take the table away. */
  public LazyWorkTable create() {
    if (!created) {
      session.dialect().create(session, table);
      created = true;
    }
    return this;
  }

  public boolean exists() {
    return created;
  }

  public void clear() {
    if (created) {
      session.update("DELETE FROM " + name());
    }
    create();
  }

  /** Replaces its rows with the given ones, which have all its columns up to the number. */
  public void fill(Consumer<Consumer<Row>> rows) {
    clear();
    List<TableColumn> columns = table.columns().subList(0, table.copied().size() + 1);
    Row batch = new Row();
    Runnable flush =
        () -> {
          if (batch.size() > 0) {
            session.load(
                new Batch(
                    name(), columns, batch, columns.size(), 0, batch.size() / columns.size()));
            batch.clear();
          }
        };
    rows.accept(
        row -> {
          for (int i = 0; i < row.size(); i++) {
            batch.add(row, i);
          }
          if (batch.packedLength() > BATCH_BYTES) {
            flush.run();
          }
        });
    flush.run();
    filled();
  }

  public void filled() {
    session.dialect().filled(session, table);
  }

  /** Reads the copied columns, then the number, of the rows that meet the condition. */
  public void scan(String condition, Consumer<Row> consumer) {
    List<TableColumn> columns = table.columns().subList(0, table.copied().size() + 1);
    String list = columns.stream().map(TableColumn::sql).collect(joining(", "));
    String sql = "SELECT %s FROM %s %s WHERE %s".formatted(list, name(), Join.WORK, condition);
    session.scan(
        Query.of(sql),
        ResultColumn.first(columns.stream().map(TableColumn::type).toList()),
        consumer);
  }

  /** That the rows of two work tables, by their aliases, have the same key. */
  public String sameKey(String a, String b) {
    return IntStream.range(0, table.keys())
        .mapToObj(i -> "%s.%s = %s.%2$s".formatted(a, WorkTable.column(i), b))
        .collect(joining(" AND "));
  }

  public static int number(Row row, int index) {
    int number = 0;
    for (int i = row.from(index); i < row.to(index); i++) {
      number = number * 10 + row.bytes()[i] - '0';
    }
    return number;
  }
}
