package rds.merge.apply;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.database.Batch;
import rds.database.Query;
import rds.database.Session;
import rds.database.schema.ForeignKey;
import rds.database.schema.TableColumn;
import rds.merge.outcome.Outcome;
import rds.merge.plan.MergeTarget;
import rds.merge.record.RecordedWrites;
import rds.merge.record.RowImage;
import rds.merge.record.TableRows;
import rds.value.Row;
import rds.value.ValueType;

/**
 * Writes a table with no key as a bag of rows: they are found by value, and equal ones are counted.
 */
public final class KeylessRows {
  /** The kinds of value whose equality every engine can judge. */
  private static final Set<ValueType.Kind> COMPARABLE =
      Set.of(
          ValueType.Kind.INTEGER,
          ValueType.Kind.UNSIGNED,
          ValueType.Kind.TEXT,
          ValueType.Kind.CHAR,
          ValueType.Kind.UUID,
          ValueType.Kind.FIXED_BINARY);

  private final Session session;
  private final RecordedWrites writes;
  private final TableRows table;
  private final String where;
  private final int[] compared;
  private final boolean exact;
  private long inserted;
  private long deleted;

  /** If {@code exact}, a row that is to be removed must be there. */
  public KeylessRows(RecordedWrites writes, MergeTarget target, boolean exact) {
    this.exact = exact;
    this.session = writes.session();
    this.writes = writes;
    table = new TableRows(session, target.table(), target.columns(), 0);
    where = target.table().sql() + " WHERE ";
    compared =
        IntStream.of(table.identity())
            .filter(i -> COMPARABLE.contains(table.columns().get(i).type().kind()))
            .toArray();
  }

  public void add(Consumer<Consumer<Row>> rows) {
    attempt(() -> batches(rows, this::insert));
  }

  /** Adds all the rows, unless the table has them all. */
  public void addUnlessThere(Consumer<Consumer<Row>> rows) {
    if (lacking(rows) > 0) {
      add(rows);
    }
  }

  public void remove(Consumer<Consumer<Row>> rows) {
    attempt(() -> batches(rows, this::delete));
  }

  public Outcome outcome() {
    return Outcome.of(table.table().name(), inserted, 0, deleted, List.of());
  }

  private void attempt(Runnable action) {
    Optional<String> refusal = writes.attempt(action);
    if (refusal.isPresent()) {
      throw new RowConflict("%s refuses rows: %s".formatted(table.table().name(), refusal.get()));
    }
  }

  private long lacking(Consumer<Consumer<Row>> rows) {
    long[] lacking = {0};
    batches(
        rows,
        batch -> {
          scan(condition(batch), batch::remove);
          lacking[0] += batch.size();
        });
    return lacking[0];
  }

  private void insert(List<List<@Nullable String>> rows) {
    load(rows);
    record(RowImage.Kind.INSERTED, rows);
    inserted += rows.size();
  }

  /** SQL cannot pick one of several equal rows, so all that look alike go, and the rest return. */
  private void delete(List<List<@Nullable String>> rows) {
    if (session.referrers(table.table()).stream().anyMatch(ForeignKey::cascades)) {
      throw new RowConflict(
          "%s needs a primary key, since changes to it cascade.".formatted(table.table().name()));
    }
    Query alike = condition(rows);
    List<List<@Nullable String>> found = new ArrayList<>();
    List<List<@Nullable String>> others = new ArrayList<>();
    scan(alike, row -> (rows.remove(row) ? found : others).add(row));
    if (exact && !rows.isEmpty()) {
      throw new RowConflict(rows.size(), table.table(), "gone or changed", "it has no key");
    }
    session.execute(new Query("DELETE FROM " + where + alike.sql(), alike.parameters()));
    load(others);
    record(RowImage.Kind.DELETED, found);
    deleted += found.size();
  }

  private void scan(Query condition, Consumer<List<@Nullable String>> consumer) {
    String lock = writes.locks().clause(table.table(), true);
    table.scan(where, condition, lock, row -> consumer.accept(row.texts()));
  }

  /** Holds at least for the rows that equal these. */
  private Query condition(List<List<@Nullable String>> rows) {
    return table.condition(
        table.table().sql(),
        compared,
        rows.stream().map(row -> TableRows.values(row(row), compared)).toList());
  }

  private void load(List<List<@Nullable String>> rows) {
    List<TableColumn> columns = table.columns();
    Row values = new Row();
    rows.forEach(row -> row.forEach(values::add));
    if (!rows.isEmpty()) {
      session.load(new Batch(table.table().sql(), columns, values, columns.size(), 0, rows.size()));
    }
  }

  private void record(RowImage.Kind kind, List<List<@Nullable String>> rows) {
    RowImage image = table.image(kind, Set.of(), false);
    writes.recorder().recordAll(image, out -> rows.forEach(row -> out.accept(row(row))));
  }

  private void batches(
      Consumer<Consumer<Row>> rows, Consumer<List<List<@Nullable String>>> consumer) {
    TableRows.<List<@Nullable String>>batches(
        compared.length, out -> rows.accept(row -> out.accept(row.texts())), consumer);
  }

  private static Row row(List<@Nullable String> values) {
    Row row = new Row();
    values.forEach(row::add);
    return row;
  }
}
