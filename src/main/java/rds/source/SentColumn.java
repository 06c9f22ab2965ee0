package rds.source;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Names;
import rds.database.ResultColumn;
import rds.task.Content;
import rds.task.Field;
import rds.task.ServeStep;
import rds.task.xml.Place;
import rds.value.Column;
import rds.value.Converter;
import rds.value.FieldType;
import rds.value.ValueType;
import rds.value.ValueType.Kind;

/** A column of a step's query, and the stream's column that it becomes. */
record SentColumn(ResultColumn pick, Column column) {
  private static final String ID = "ID";

  /** Those that the step or its content lists, or else all of the query's columns. */
  static List<SentColumn> all(
      ServeStep step, Content content, boolean isContent, List<Column> columns) {
    List<Field> fields = step.fields().isEmpty() ? content.fields() : step.fields();
    List<SentColumn> sent = new ArrayList<>();
    if (fields.isEmpty()) {
      for (Column column : columns) {
        sent.add(
            new SentColumn(new ResultColumn(sent.size(), column.type(), column.name()), column));
      }
    } else {
      boolean hasId = Names.find(ID, columns, Column::name).isPresent();
      if (isContent
          && hasId
          && fields.stream().noneMatch(field -> field.alias().equalsIgnoreCase(ID))) {
        sent.add(resolve(Field.named(ID, step.place()), null, columns));
      }
      for (Field field : fields) {
        sent.add(
            resolve(
                field,
                field.name().equalsIgnoreCase(ID)
                    ? field.type()
                    : TableLookup.typeOf(field, content),
                columns));
      }
    }
    requireDistinct(sent, step.place());
    return sent;
  }

  Converter converter() {
    ValueType read = pick().type();
    return new Converter(
        read.kind() == Kind.ANY ? ValueType.of(Kind.TEXT) : read,
        column().type().family(),
        column().type());
  }

  private static SentColumn resolve(Field field, @Nullable FieldType type, List<Column> columns) {
    List<String> names = columns.stream().map(Column::name).toList();
    Column column =
        Names.find(field.name(), columns, Column::name)
            .orElseThrow(
                () ->
                    field
                        .place()
                        .wrong(
                            "The query has no column \"%s\".%s"
                                .formatted(field.name(), Names.hint(field.name(), names))));
    if (Collections.frequency(names, column.name()) > 1) {
      throw twice(column.name(), field.place());
    }
    return new SentColumn(
        new ResultColumn(names.indexOf(column.name()), column.type(), column.name()),
        new Column(field.alias(), column.type().as(type)));
  }

  private static void requireDistinct(List<SentColumn> sent, Place place) {
    Set<String> names = new HashSet<>();
    for (SentColumn one : sent) {
      if (one.column().name().isEmpty() || !names.add(one.column().name())) {
        throw twice(one.column().name(), place);
      }
    }
  }

  private static Failure twice(String name, Place place) {
    return place.wrong(
        "The query has more than one column called \"%s\". Name each with AS.".formatted(name));
  }
}
