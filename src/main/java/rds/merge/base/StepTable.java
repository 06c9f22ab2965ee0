package rds.merge.base;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.database.Batch;
import rds.database.Ddl;
import rds.database.OwnTable;
import rds.database.Session;
import rds.database.TypeMap;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.plan.SelectList;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/** One step's rows in a table that all two-way steps share. Bytes stand in a row as base64. */
final class StepTable {
  private static final int LISTED = 1000;
  private static final int BATCH_BYTES = 1 << 20;

  private final Session session;
  private final OwnTable own;
  private final long step;
  private final Row pending = new Row();
  private final List<String> names;
  private @Nullable Boolean exists;
  private @Nullable Table table;

  /**
   * @param key the columns of the primary key that follow {@code step}
   * @param columns the definitions of all but {@code step}, in which BYTES is the engine's type
   */
  StepTable(Session session, long step, String name, List<String> key, String... columns) {
    this.session = session;
    this.step = step;
    String bytes =
        new Ddl(session)
            .declare(ValueType.of(FieldType.BINARY), new TypeMap.Use(0, columns.length));
    String definition =
        "step BIGINT NOT NULL, %s, PRIMARY KEY (%s)"
            .formatted(
                String.join(", ", columns).replace("BYTES", bytes),
                Stream.concat(Stream.of("step"), key.stream()).collect(joining(", ")));
    own = OwnTable.of(name, "Syncing in both directions", definition);
    names =
        Stream.concat(Stream.of("step"), Stream.of(columns).map(each -> each.split(" ", 2)[0]))
            .toList();
  }

  /** Creates the table if need be, in the DDL phase. */
  void create() {
    own.prepare(session);
    exists = true;
  }

  boolean exists() {
    if (exists == null) {
      exists = own.exists(session);
    }
    return exists;
  }

  /** Reads these columns of the step's rows that meet the condition, which may end in an order. */
  void scan(List<String> columns, String condition, Consumer<Row> consumer) {
    scanAllSteps(columns, where(condition), consumer);
  }

  void scanAllSteps(List<String> columns, String condition, Consumer<Row> consumer) {
    if (exists()) {
      new SelectList()
          .add(own.name(), columns(columns))
          .scan(session, own.name() + " WHERE " + condition, consumer);
    }
  }

  /** Adds a row, at the latest on {@link #flush}. Its values are in the order of the columns. */
  void add(@Nullable Object... values) {
    pending.add(Long.toString(step));
    for (Object value : values) {
      pending.add(
          value instanceof byte[] bytes
              ? Base64.getEncoder().encodeToString(bytes)
              : value == null ? null : value.toString());
    }
    if (pending.packedLength() > BATCH_BYTES) {
      flush();
    }
  }

  void flush() {
    if (pending.size() > 0) {
      int width = names.size();
      session.load(
          new Batch(table().sql(), columns(names), pending, width, 0, pending.size() / width));
      pending.clear();
    }
  }

  long update(String assignments, String condition) {
    return session.update(
        "UPDATE %s SET %s WHERE %s".formatted(own.name(), assignments, where(condition)));
  }

  /** A query for the column's greatest value among the step's rows that meet the condition. */
  String greatest(String column, String condition) {
    return "SELECT MAX(%s) FROM %s WHERE %s".formatted(column, own.name(), where(condition));
  }

  /** How many of the step's rows meet the condition; or {@code enough}, if there are so many. */
  long count(String condition, int enough) {
    String from = own.name() + " WHERE " + where(condition);
    return session.hasRows(from, enough) ? enough : session.count("SELECT COUNT(*) FROM " + from);
  }

  void delete(String condition) {
    if (exists()) {
      session.update("DELETE FROM " + own.name() + " WHERE " + where(condition));
    }
  }

  /** Hands over conditions that, between them, hold where the column has one of these numbers. */
  static void among(String column, Consumer<LongConsumer> numbers, Consumer<String> conditions) {
    List<String> listed = new ArrayList<>();
    Runnable flush =
        () -> {
          conditions.accept(column + " IN (" + String.join(", ", listed) + ")");
          listed.clear();
        };
    numbers.accept(
        number -> {
          listed.add(Long.toString(number));
          if (listed.size() == LISTED) {
            flush.run();
          }
        });
    if (!listed.isEmpty()) {
      flush.run();
    }
  }

  static byte[] bytes(Row row, int index) {
    return Base64.getDecoder().decode(requireNonNull(row.text(index)));
  }

  /** Reads a BIGINT without making a text of it, since a base has millions. */
  static long number(Row row, int index) {
    boolean negative = row.bytes()[row.from(index)] == '-';
    long number = 0;
    for (int i = row.from(index) + (negative ? 1 : 0); i < row.to(index); i++) {
      number = number * 10 + row.bytes()[i] - '0';
    }
    return negative ? -number : number;
  }

  private String where(String condition) {
    return "step = " + step + " AND " + condition;
  }

  private List<TableColumn> columns(List<String> wanted) {
    return wanted.stream().map(name -> table().column(name).orElseThrow()).toList();
  }

  private Table table() {
    if (table == null) {
      table = session.table(own.name()).orElseThrow();
    }
    return table;
  }
}
