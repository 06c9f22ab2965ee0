package rds.source;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Names;
import rds.database.ResultColumn;
import rds.task.Content;
import rds.task.Field;
import rds.task.Mask;
import rds.task.ServeStep;
import rds.task.xml.Place;
import rds.value.Column;
import rds.value.Converter;
import rds.value.FieldType;
import rds.value.ValueType;
import rds.value.ValueType.Kind;

/** A column of a step's query, and the stream's column that it becomes. */
record SentColumn(ResultColumn pick, Column column, @Nullable Mask mask) {
  private static final String ID = "ID";

  /** Those that the step or its content lists, or else all of the query's columns. */
  static List<SentColumn> all(
      ServeStep step, Content content, boolean isContent, List<Column> columns) {
    List<Field> listed = step.fields().stream().filter(field -> !onlyMasks(field)).toList();
    List<Field> fields = listed.isEmpty() ? content.fields() : listed;
    List<SentColumn> sent = new ArrayList<>();
    if (fields.isEmpty()) {
      for (Column column : columns) {
        sent.add(
            new SentColumn(
                new ResultColumn(sent.size(), column.type(), column.name()), column, null));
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
    step.fields().stream()
        .filter(field -> field.mask() != null)
        .forEach(field -> mask(step, field, columns, sent));
    return sent;
  }

  private static boolean onlyMasks(Field field) {
    return field.mask() != null && field.alias().equals(Field.NO_ALIAS);
  }

  /** A column is masked under every name by which it is sent, a content's ID included. */
  private static void mask(
      ServeStep step, Field field, List<Column> columns, List<SentColumn> sent) {
    Mask mask = requireNonNull(field.mask());
    ResultColumn pick = resolve(field, null, columns).pick();
    Predicate<String> names =
        name -> name.equalsIgnoreCase(pick.name()) || name.equalsIgnoreCase(field.alias());
    String trouble = null;
    if (step.follow() instanceof ServeStep.ChangedAt changedAt && names.test(changedAt.column())) {
      trouble = "<ChangedAt> tells callers its latest value. Use <Track>, or another column";
    } else if (step.allowed() != null && step.key().stream().anyMatch(names)) {
      trouble =
          "<AllowInsert>, <AllowUpdate> and <AllowDelete> need the real key. Remove them, or the mask";
    } else if (mask == Mask.NULL && step.key().stream().anyMatch(names)) {
      trouble = "a key cannot be NULL. Use Hash";
    }
    for (int i = 0; i < sent.size(); i++) {
      SentColumn one = sent.get(i);
      if (one.pick().index() == pick.index()) {
        trouble =
            Masker.obstacle(mask, one.column().type())
                .map(why -> why + ". Use another mask, or leave the column out")
                .orElse(trouble);
        sent.set(
            i,
            one.mask() == null || field.alias().equals(one.column().name())
                ? new SentColumn(one.pick(), one.column(), mask)
                : one);
      }
    }
    if (trouble != null) {
      throw field
          .place()
          .wrong("\"%s\" cannot have this <Mask>: %s.".formatted(pick.name(), trouble));
    }
  }

  /** With its values as literals, unless it has a mask, or a type that the task gives it. */
  SentColumn literal() {
    ValueType type = column.type().literal();
    return mask != null || !pick.type().equals(column.type())
        ? this
        : new SentColumn(
            new ResultColumn(pick.index(), type, pick.name()),
            new Column(column.name(), type),
            null);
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
        new Column(field.alias(), column.type().as(type)),
        null);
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
