package rds.merge.record;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.database.schema.Trigger;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.value.Row;

/**
 * Reads whole rows of a table that no step describes, and finds them by their values.
 *
 * @param columns the key's, then the other stored ones, then those that are computed
 * @param keys how many tell its rows apart; 0 if none do
 */
public record TableRows(Session session, Table table, List<TableColumn> columns, int keys) {
  /** A statement has about this many parameters, which every engine takes. */
  private static final int PARAMETERS = 500;

  static TableRows of(Session session, Table table) {
    List<String> key =
        Stream.concat(
                Stream.of(table.primaryKey()),
                table.indexes().stream()
                    .filter(Table.Index::unique)
                    .map(Table.Index::columns)
                    .filter(names -> stored(table, names).noneMatch(TableColumn::nullable)))
            .filter(names -> !names.isEmpty() && stored(table, names).count() == names.size())
            .findFirst()
            .orElse(List.of());
    List<TableColumn> columns =
        table.columns().stream()
            .sorted(
                Comparator.comparing(
                    column -> key.contains(column.name()) ? 0 : isStored(column) ? 1 : 2))
            .map(column -> column.typed(session.dialect().verbatim(column)))
            .toList();
    return new TableRows(session, table, columns, key.size());
  }

  /**
   * For an update of the table that sets some columns, and may stamp others. Empty if its rows
   * cannot be found again after it.
   */
  public static Optional<MergeTarget> updated(Session session, Table table, List<TableColumn> set) {
    TableRows rows = of(session, table);
    List<String> names = set.stream().map(TableColumn::name).toList();
    boolean stamps = !session.schema(table).triggersOn(Trigger.Event.UPDATE).isEmpty();
    List<MappedColumn> fields = new ArrayList<>();
    for (TableColumn column : rows.columns.stream().filter(TableRows::isStored).toList()) {
      MappedColumn field = MappedColumn.asStored(column);
      if (fields.size() < rows.keys || names.contains(column.name())) {
        fields.add(field);
      } else if (stamps) {
        fields.add(
            new MappedColumn(column, null, field.converter(), null, MappedColumn.Role.INITIAL));
      }
    }
    return rows.keys == 0 || names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new MergeTarget(table, fields, rows.keys, MergeTarget.Rules.WITHOUT_TRIGGERS));
  }

  private static Stream<TableColumn> stored(Table table, List<String> names) {
    return table.columns().stream().filter(c -> isStored(c) && names.contains(c.name()));
  }

  static boolean isStored(TableColumn column) {
    return column.fill() != TableColumn.Fill.COMPUTED;
  }

  /** The columns that tell a row from others, as far as any do. */
  public int[] identity() {
    return IntStream.range(0, keys == 0 ? columns.size() : keys).toArray();
  }

  /** The positions of those of these columns that it has. */
  int[] positions(Collection<String> names) {
    return names.stream()
        .flatMap(name -> table.column(name).stream())
        .mapToInt(wanted -> columns.stream().map(TableColumn::name).toList().indexOf(wanted.name()))
        .toArray();
  }

  /** Reads the rows of what follows FROM. */
  public void scan(String from, Consumer<Row> consumer) {
    scan(from, Query.of(""), "", consumer);
  }

  /** Likewise, where a condition with parameters stands between two parts of that. */
  public void scan(String from, Query condition, String end, Consumer<Row> consumer) {
    String list = columns.stream().map(c -> table.sql() + "." + c.sql()).collect(joining(", "));
    session.scan(
        new Query(
            "SELECT " + list + " FROM " + from + condition.sql() + end, condition.parameters()),
        ResultColumn.first(columns.stream().map(TableColumn::type).toList()),
        consumer);
  }

  /** What a cascade did to some rows; it sets the {@code written} columns. */
  public RowImage image(RowImage.Kind kind, Set<String> written, boolean cascaded) {
    List<RowImage.Field> fields = new ArrayList<>();
    for (TableColumn column : columns.stream().filter(TableRows::isStored).toList()) {
      RowImage.Role role =
          written.contains(column.name()) ? RowImage.Role.WRITTEN : RowImage.Role.KEPT;
      fields.add(
          new RowImage.Field(
              column.name(), column.type(), fields.size() < keys ? RowImage.Role.KEY : role));
    }
    return new RowImage(kind, table.written(), fields, null, cascaded, false);
  }

  /**
   * Hands over conditions, each for some of the source's rows: that a row of the table, by this
   * name, has the same values in these columns. The source may be read while queries run.
   */
  public void matching(
      String name, int[] at, Consumer<Consumer<Row>> source, Consumer<Query> consumer) {
    TableRows.<List<@Nullable String>>batches(
        at.length,
        out -> source.accept(row -> out.accept(values(row, at))),
        batch -> consumer.accept(condition(name, at, batch)));
  }

  public static List<@Nullable String> values(Row row, int[] at) {
    List<@Nullable String> values = new ArrayList<>();
    IntStream.of(at).forEach(i -> values.add(row.text(i)));
    return values;
  }

  /**
   * Splits items into batches of one statement, in which each item takes {@code each} parameters.
   */
  public static <T> void batches(
      int each, Consumer<Consumer<T>> source, Consumer<List<T>> consumer) {
    List<T> batch = new ArrayList<>();
    source.accept(
        item -> {
          batch.add(item);
          if (batch.size() * Math.max(each, 1) >= PARAMETERS) {
            consumer.accept(batch);
            batch.clear();
          }
        });
    if (!batch.isEmpty()) {
      consumer.accept(batch);
    }
  }

  public Query condition(String name, int[] at, List<List<@Nullable String>> rows) {
    List<Query.Parameter> parameters = new ArrayList<>();
    StringJoiner any = new StringJoiner(" OR ", "(", ")");
    for (List<@Nullable String> row : rows) {
      StringJoiner all = new StringJoiner(" AND ", "(", ")").setEmptyValue("1 = 1");
      for (int i = 0; i < at.length; i++) {
        TableColumn column = columns.get(at[i]);
        String value = row.get(i);
        all.add(name + "." + column.sql() + (value == null ? " IS NULL" : " = ?"));
        if (value != null) {
          parameters.add(session.dialect().comparand(column, value));
        }
      }
      any.add(all.toString());
    }
    // Every engine plans a list better than a chain of ORs.
    String marks = String.join(", ", Collections.nCopies(rows.size(), "?"));
    return new Query(
        at.length == 1 && parameters.size() == rows.size()
            ? "%s.%s IN (%s)".formatted(name, columns.get(at[0]).sql(), marks)
            : any.toString(),
        parameters);
  }
}
