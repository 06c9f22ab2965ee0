package rds.merge.plan;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import rds.Failure;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.plan.MappedColumn.Role;
import rds.task.Value;
import rds.value.BadValue;
import rds.value.Converter;
import rds.value.ValueType;
import rds.value.ValueType.Kind;

/** The columns that {@code SyncContent} fills by itself, unless they are mapped. */
final class ContentColumns {
  private ContentColumns() {}

  static void add(Table table, List<MappedColumn> mapped) {
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    fill(table, mapped, "active", Kind.BOOLEAN, () -> "true", Role.INITIAL);
    fill(table, mapped, "dateAdded", Kind.INSTANT, () -> now, Role.INITIAL);
    fill(table, mapped, "modifiedDate", Kind.INSTANT, () -> now, Role.STAMP);
    fill(table, mapped, "ccGuid", Kind.UUID, () -> UUID.randomUUID().toString(), Role.INITIAL);
  }

  private static void fill(
      Table table,
      List<MappedColumn> mapped,
      String name,
      Kind kind,
      Supplier<String> text,
      Role role) {
    TableColumn column = table.column(name).orElse(null);
    if (column == null
        || column.fill() == TableColumn.Fill.COMPUTED
        || MappedColumn.anyFills(column.name(), mapped)) {
      return;
    }
    Converter converter = new Converter(ValueType.of(kind), null, column.type());
    Supplier<Value> value =
        () -> {
          try {
            return new Value(converter.convert(text.get()));
          } catch (BadValue e) {
            throw Failure.failed(
                "<SyncContent> fills %s.%s, but its value %s. Give the column a <Field>, or use <SyncTable>."
                    .formatted(table.name(), column.name(), e.getMessage()));
          }
        };
    mapped.add(new MappedColumn(column, null, converter, value, role));
  }
}
