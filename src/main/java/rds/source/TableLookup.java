package rds.source;

import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Names;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.task.Content;
import rds.task.Field;
import rds.task.ServeStep;
import rds.task.xml.Place;
import rds.value.FieldType;
import rds.value.ValueType;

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

  /** The query for a step that names a table or a content. */
  static String select(
      Session session, String name, ServeStep.Named named, List<Table> others, Place place) {
    String table = session.locate(name).orElseThrow(() -> place.wrong(missing(session, name)));
    StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    if (named.criteria() != null) {
      where.add("(" + named.criteria() + "\n)");
    }
    if (!others.isEmpty()) {
      session.catalog().ownRows(require(session, name, place), others).ifPresent(where::add);
    }
    if (named.content()) {
      require(session, name, place)
          .column("active")
          .map(flag -> isTrue(flag, session))
          .ifPresent(where::add);
    }
    return "SELECT " + session.dialect().allColumns(table) + " FROM " + table + where;
  }

  private static String isTrue(TableColumn flag, Session session) {
    if (flag.type().isText()) {
      return "LOWER(" + flag.sql() + ") IN ('1', 'true', 't', 'yes', 'y', 'on')";
    }
    return flag.type().kind() == ValueType.Kind.BOOLEAN
        ? session.dialect().isTrue(flag)
        : flag.sql() + " <> 0";
  }
}
