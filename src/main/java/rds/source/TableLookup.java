package rds.source;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Names;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.task.Content;
import rds.task.Field;
import rds.task.Place;
import rds.value.FieldType;

/** Finds what a task names in a database or a content, or says what is wrong with the name. */
public final class TableLookup {
  private TableLookup() {}

  public static Table require(Session session, String name, Place place) {
    return require(session, name, place::wrong);
  }

  public static Table require(Session session, String name, Function<String, Failure> wrong) {
    return session.table(name).orElseThrow(() -> wrong.apply(missing(session, name)));
  }

  public static String missing(Session session, String name) {
    return "The database has no table \"%s\".%s"
        .formatted(name, Names.hint(name, session.tables()));
  }

  /** The field's own type, or else its content's. A content that lists fields has no others. */
  public static @Nullable FieldType typeOf(Field field, Content content) {
    Optional<Field> defined = Names.find(field.name(), content.fields(), Field::name);
    if (defined.isEmpty() && !content.fields().isEmpty()) {
      List<String> names = content.fields().stream().map(Field::name).toList();
      throw field
          .place()
          .wrong(
              "The content %s has no field \"%s\".%s"
                  .formatted(content.name(), field.name(), Names.hint(field.name(), names)));
    }
    return field.type() != null ? field.type() : defined.map(Field::type).orElse(null);
  }

  public static TableColumn column(Table table, String name, Function<String, Failure> wrong) {
    List<String> names = table.columns().stream().map(TableColumn::name).toList();
    return table
        .column(name)
        .orElseThrow(
            () ->
                wrong.apply(
                    "The table %s has no column \"%s\".%s"
                        .formatted(table.name(), name, Names.hint(name, names))));
  }
}
