package rds.merge;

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
import rds.merge.record.RowImageWriter;
import rds.merge.record.TableRows;
import rds.value.Row;
import rds.value.ValueType;

/**
 * Applies a {@link Patch}'s steps to a table with no key, in which equal rows are one as another.
 */
final class KeylessRows {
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
  private final RecordedWrites witness;
  private final TableRows table;
  private final int[] compared;
  private final boolean exact;
  private long inserted;
  private long deleted;

  /** If {@code exact}, a row that is to be removed must be there. */
  KeylessRows(RecordedWrites witness, MergeTarget target, boolean exact) {
    this.exact = exact;
    this.session = witness.session();
    this.witness = witness;
    table = new TableRows(session, target.table(), target.columns(), 0);
    compared =
        IntStream.of(table.identity())
            .filter(i -> COMPARABLE.contains(table.columns().get(i).type().kind()))
            .toArray();
  }

  void apply(Patch.Action action, Consumer<Consumer<Row>> rows) {
    Optional<String> refusal =
        witness.attempt(
            () -> {
              switch (action) {
                case REMOVE -> batches(rows, this::remove);
                case ADD -> batches(rows, this::add);
                case PUT -> {
                  if (lacking(rows) > 0) {
                    batches(rows, this::add);
                  }
                }
                default -> throw new IllegalArgumentException(action + " needs a key");
              }
            });
    if (refusal.isPresent()) {
      throw new Patch.Conflict(
          "%s refuses rows: %s".formatted(table.table().name(), refusal.get()));
    }
  }

  Outcome outcome() {
    return new Outcome(table.table().name(), 0, inserted, 0, deleted, 0, 0, List.of());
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

  private void add(List<List<@Nullable String>> rows) {
    load(rows);
    record(RowImage.Kind.INSERTED, rows);
    inserted += rows.size();
  }

  /** SQL cannot pick one of several equal rows, so all that look alike go, and the rest return. */
  private void remove(List<List<@Nullable String>> rows) {
    if (ForeignKey.to(session, table.table()).stream().anyMatch(ForeignKey::cascades)) {
      throw new Patch.Conflict(
          "%s needs a primary key, since changes to it cascade.".formatted(table.table().name()));
    }
    Query alike = condition(rows);
    List<List<@Nullable String>> found = new ArrayList<>();
    List<List<@Nullable String>> others = new ArrayList<>();
    scan(alike, row -> (rows.remove(row) ? found : others).add(row));
    if (exact && !rows.isEmpty()) {
      throw Patch.Conflict.of(rows.size(), table.table(), "gone or changed", "it has no key");
    }
    session.execute(new Query("DELETE FROM " + alike.sql(), alike.parameters()));
    load(others);
    record(RowImage.Kind.DELETED, found);
    deleted += found.size();
  }

  private void scan(Query from, Consumer<List<@Nullable String>> consumer) {
    table.scan(
        new Query(from.sql() + witness.locks().clause(table.table(), true), from.parameters()),
        row -> consumer.accept(row.texts()));
  }

  /** What follows FROM to give at least the rows that equal these. */
  private Query condition(List<List<@Nullable String>> rows) {
    String name = table.table().sql();
    Query alike =
        table.condition(
            name,
            compared,
            rows.stream().map(row -> TableRows.values(row(row), compared)).toList());
    return new Query(name + " WHERE " + alike.sql(), alike.parameters());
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
    RowImageWriter.record(
        witness.recorder(),
        table.image(kind, Set.of(), false),
        out -> rows.forEach(row -> out.accept(row(row))));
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
