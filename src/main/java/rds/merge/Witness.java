package rds.merge;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import rds.database.Join;
import rds.database.Pick;
import rds.database.Query;
import rds.database.Session;
import rds.database.TableColumn;
import rds.value.Row;

/** Reads the rows that a merge changes, as the table itself holds them, for a {@link Recorder}. */
record Witness(Session session, Recorder recorder) {
  private static final int BATCH_BYTES = 1 << 20;

  /** As {@link Session#attempt}; what was recorded of refused work goes with it. */
  Optional<String> attempt(Runnable work) {
    int mark = recorder.mark();
    Optional<String> refusal = session.attempt(work);
    refusal.ifPresent(why -> recorder.rollBack(mark));
    return refusal;
  }

  /** Runs a statement that inserts the rows of these pairs, and records them. */
  void insert(Target target, Supplier<Join> pairs, Runnable write) {
    write.run();
    read(Image.Kind.INSERTED, target, pairs);
  }

  /** Likewise for an update, which sets each quoted column to its expression. */
  void update(Target target, Join pairs, Map<String, String> values, Runnable write) {
    read(Image.Kind.BEFORE_UPDATE, target, () -> pairs);
    write.run();
    read(Image.Kind.AFTER_UPDATE, target, () -> pairs);
  }

  void delete(Target target, Join pairs, Runnable write) {
    read(Image.Kind.DELETED, target, () -> pairs);
    write.run();
  }

  /** For writes inside one of those, which the outer one records. */
  Witness silent() {
    return new Witness(session, Recorder.NONE);
  }

  /** Records the table's rows in these pairs: whole, unless they are only updated. */
  void read(Image.Kind kind, Target target, Supplier<Join> pairs) {
    if (recorder.equals(Recorder.NONE)) {
      return;
    }
    boolean whole = kind == Image.Kind.INSERTED || kind == Image.Kind.DELETED;
    Map<String, TableColumn> byName = new LinkedHashMap<>();
    target.columns().forEach(column -> byName.put(column.name(), column));
    target.table().columns().stream()
        .filter(column -> column.fill() != TableColumn.Fill.COMPUTED)
        .filter(column -> whole || target.table().primaryKey().contains(column.name()))
        .forEach(column -> byName.putIfAbsent(column.name(), column));
    List<TableColumn> columns =
        byName.values().stream().map(c -> c.typed(session.dialect().verbatim(c))).toList();
    Image image = image(kind, target, columns);
    String list = columns.stream().map(target::qualified).collect(joining(", "));
    Join join = pairs.get();
    // A key that is not unique may stand in the work table once for each of its rows.
    String from =
        whole && !target.hasUniqueKey()
            ? "%s WHERE EXISTS (SELECT 1 FROM %s)".formatted(join.table(), join.workWhere())
            : session.dialect().from(join);
    Row batch = new Row();
    session.scan(
        Query.of("SELECT " + list + " FROM " + from),
        Pick.first(columns.stream().map(TableColumn::type).toList()),
        row -> {
          if (batch.packedLength() >= BATCH_BYTES) {
            recorder.record(image, batch, columns.size());
            batch.clear();
          }
          for (int i = 0; i < row.size(); i++) {
            batch.add(row, i);
          }
        });
    if (batch.size() > 0) {
      recorder.record(image, batch, columns.size());
    }
  }

  /** Records rows as they go straight into the table, which spares reading them back. */
  void loaded(Target target, Row values, int width) {
    recorder.record(image(Image.Kind.INSERTED, target, target.columns()), values, width);
  }

  private static Image image(Image.Kind kind, Target target, List<TableColumn> columns) {
    List<Image.Field> fields = new ArrayList<>();
    for (TableColumn column : columns) {
      int i = fields.size();
      boolean written =
          i < target.fields().size() && target.fields().get(i).role() != Mapped.Role.INITIAL;
      Image.Role role =
          i < target.keys() ? Image.Role.KEY : written ? Image.Role.WRITTEN : Image.Role.KEPT;
      fields.add(new Image.Field(column.name(), column.type(), role));
    }
    return new Image(
        kind, target.table().written(), fields, target.hasUniqueKey() ? null : target.criteria());
  }
}
