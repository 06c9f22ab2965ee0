package rds.writeback;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import rds.Names;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.source.SourceQuery;
import rds.source.TableLookup;
import rds.task.Contents;
import rds.task.Field;
import rds.task.PullStep;
import rds.task.ServeStep;
import rds.task.ServeStep.AllowedWrites;
import rds.value.Column;

/** The table that a response step lets one caller write, and which of its columns. */
final class WritableTable {
  final Session session;
  final ServeStep step;
  final SourceQuery source;
  final Table table;

  /** The table's column for each of the stream's in the key. */
  final Map<Column, TableColumn> key = new LinkedHashMap<>();

  private final AllowedWrites allowed;
  private final Contents contents;

  /** The same for the others that a caller may fill. */
  private final Map<Column, TableColumn> writable = new LinkedHashMap<>();

  WritableTable(Session session, ServeStep step, Contents contents, SourceQuery source) {
    this.session = session;
    this.step = step;
    this.contents = contents;
    allowed = requireNonNull(step.allowed());
    this.source = source;
    table = TableLookup.require(session, allowed.table(), step.place());
    for (String name : step.key().isEmpty() ? table.primaryKey() : step.key()) {
      Column sent =
          source
              .dataset()
              .column(Names.find(name, step.fields(), Field::name).map(Field::alias).orElse(name))
              .orElseThrow(
                  () ->
                      step.place()
                          .wrong("To take writes, the <Key> must be sent. Add a <Field> for it."));
      key.put(sent, TableLookup.column(table, nameOf(sent), step.place()::wrong));
    }
    for (Column column : source.dataset().columns()) {
      table
          .column(nameOf(column))
          .filter(own -> !source.isMasked(column.name()))
          .filter(own -> !key.containsValue(own) && !writable.containsValue(own))
          .filter(
              own ->
                  own.fill() == TableColumn.Fill.NOTHING || own.fill() == TableColumn.Fill.DEFAULT)
          .ifPresent(own -> writable.put(column, own));
    }
    if ((allowed.update() || allowed.delete()) && !hasUsableKey() && !step.key().isEmpty()) {
      throw step.place()
          .wrong(
              "To take edits, the <Key> must be the primary key of %s or have a unique index, and have no <Mask>."
                  .formatted(table.name()));
    }
  }

  /**
   * For new rows that have no key: the key, then the columns that a caller may fill. Then one for
   * each edit that it may send, with those columns.
   */
  Stream<Dataset> offers() {
    List<Dataset> offers = new ArrayList<>();
    if (takesUnkeyed()) {
      List<Column> columns =
          Stream.concat(key.keySet().stream(), writable.keySet().stream()).toList();
      offers.add(new Dataset(step.rowAlias(), columns));
    }
    List<String> names = key.keySet().stream().map(Column::name).toList();
    for (EditAction action : EditAction.values()) {
      if (allows(action)) {
        offers.add(
            new Dataset(action.offered(step.rowAlias()), columns(action), names, null, null, null));
      }
    }
    return offers.stream();
  }

  boolean takesUnkeyed() {
    return allowed.insert() && key.size() == 1;
  }

  /** A caller that may only add rows cannot choose the ids that a table counts for itself. */
  boolean allows(EditAction action) {
    boolean counted = key.values().stream().anyMatch(it -> it.fill() == TableColumn.Fill.IDENTITY);
    return hasUsableKey()
        && switch (action) {
          case INSERT -> allowed.insert() && (allowed.update() || allowed.delete() || !counted);
          case UPDATE -> allowed.update();
          case DELETE -> allowed.delete();
        };
  }

  /** The columns outside the key to which the action may give values. */
  List<Column> columns(EditAction action) {
    Set<String> owning =
        action == EditAction.UPDATE ? OwnerColumns.of(step, table.name()) : Set.of();
    return writable.entrySet().stream()
        .filter(each -> action != EditAction.DELETE && !owning.contains(each.getValue().name()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The table's column that a caller fills under this name. */
  Optional<TableColumn> own(String alias) {
    return Names.find(alias, writable.keySet(), Column::name).map(writable::get);
  }

  /** Maps a caller's columns onto the table, with no key, and skipping bad rows. */
  MergeTarget target(List<Column> sent) {
    List<Field> fields = new ArrayList<>();
    for (Column column : sent) {
      TableColumn own = own(column.name()).orElseGet(() -> requireNonNull(key.get(column)));
      fields.add(Field.named(own.name(), column.name(), step.place()));
    }
    String content =
        step.from() instanceof ServeStep.Named named && named.content() ? named.name() : null;
    PullStep pull =
        PullStep.of(
            requireNonNullElse(content, table.name()), content != null, fields, step.place());
    return new Mapping(pull, contents, new Dataset(step.rowAlias(), sent))
        .target(session, table, Set.of());
  }

  /** Whether a new row's NULL asks for the column's default, as where it allows no NULL. */
  static boolean nullMeansDefault(TableColumn column) {
    return !column.nullable() && column.fill() == TableColumn.Fill.DEFAULT;
  }

  /** What the step's query calls a column that it sends. */
  String nameOf(Column column) {
    return step.fields().stream()
        .filter(field -> field.alias().equals(column.name()))
        .map(Field::name)
        .findFirst()
        .orElse(column.name());
  }

  /** By any other key, an edit could reach rows that the caller is not shown. */
  private boolean hasUsableKey() {
    return !key.isEmpty()
        && table.isUnique(key.values().stream().map(TableColumn::name).toList())
        && key.keySet().stream().noneMatch(column -> source.isMasked(column.name()));
  }
}
