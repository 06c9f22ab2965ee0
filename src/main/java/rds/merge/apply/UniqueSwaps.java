package rds.merge.apply;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import rds.database.Batch;
import rds.database.Join;
import rds.database.RowsRefused;
import rds.database.Session;
import rds.database.WorkTable;
import rds.database.schema.TableColumn;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SqlText;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;
import rds.value.Row;

/**
 * Updates rows that take each other's unique values. They first get placeholders, which no other
 * session and no journal ever sees.
 */
final class UniqueSwaps {
  /** How many rows' placeholders are in memory at once. */
  private static final int CHUNK = 20_000;

  private final PendingWrite change;
  private final Stage stage;
  private final Session session;
  private final MergeTarget target;

  /** The fields that a unique index depends on, and that some of the rows change. */
  private final List<Integer> fields;

  private Set<String> referenced = Set.of();

  UniqueSwaps(PendingWrite change) {
    this.change = change;
    stage = change.stage;
    session = stage.session;
    target = stage.target;
    String unique = String.join(";", session.enforcement().uniqueDefinitions(target.table()));
    fields =
        IntStream.range(target.keys(), target.fields().size())
            .filter(i -> target.fields().get(i).role() == MappedColumn.Role.SYNCED)
            .filter(i -> SqlText.names(unique, column(i).name()))
            .filter(i -> !stage.schema().fixed().contains(column(i).name()))
            .filter(i -> change.match.differsIn(i, change.pending))
            .boxed()
            .toList();
  }

  /**
   * Writes what it can of the pending updates; {@code bisecting} as for {@link CircularReferences}.
   */
  void resolve(RecordedWrites writes, boolean bisecting) {
    if (fields.isEmpty()) {
      return;
    }
    referenced =
        session.referrers(target.table()).stream()
            .flatMap(key -> key.parent().columns().stream())
            .collect(Collectors.toSet());
    for (Placeholders.Style style : Placeholders.Style.values()) {
      boolean[] accepted = {false};
      InterimWrite.run(
          List.of(change),
          writes,
          bisecting,
          parts -> {
            PendingWrite part = parts.get(0).afterPlaceholders();
            BitSet rows = RowNumbers.copy(part.pending);
            writes.update(
                target,
                stage.join(stage.rows, rows),
                part.writer().values(part.match.respelled),
                () -> {
                  writePlaceholders(rows, style);
                  accepted[0] = true;
                  Bisection.write(parts, writes.unrecorded(), bisecting);
                  // Other rows were chosen meanwhile, and these are yet to be recorded.
                  stage.join(stage.rows, rows);
                });
          });
      if (accepted[0]) {
        return;
      }
    }
  }

  /** Meanwhile the placeholders are kept in the stage, under negative numbers. */
  private void writePlaceholders(BitSet rows, Placeholders.Style style) {
    Map<String, String> values = new LinkedHashMap<>();
    Map<Integer, Placeholders> placeholders = new LinkedHashMap<>();
    for (int field : fields) {
      // A NULL would cascade to the rows that refer to the column, and never come back.
      boolean nullable = column(field).nullable() && !referenced.contains(column(field).name());
      Placeholders.of(stage, field, rows, style, nullable)
          .ifPresent(
              found -> {
                placeholders.put(field, found);
                values.put(column(field).sql(), stage.incoming(field));
              });
    }
    if (values.isEmpty()) {
      throw new RowsRefused("no value can stand in");
    }
    int[] count = {0};
    // One row that steps aside lets the others of its circle move up.
    int supply = placeholders.values().stream().mapToInt(each -> each.supply).min().orElseThrow();
    for (BitSet left = RowNumbers.first(rows, supply); !left.isEmpty(); ) {
      BitSet chunk = RowNumbers.first(left, CHUNK);
      left.andNot(chunk);
      stagePlaceholders(chunk, placeholders, count);
    }
    String negative = LazyWorkTable.NUMBER + " < 0";
    Join pairs =
        stage.lockingOnlyMatches(target.join(stage.rows.table).and(negative), stage.rows, negative);
    Runnable update = () -> session.update(session.dialect().update(pairs, values));
    if (fields.stream().anyMatch(field -> referenced.contains(column(field).name()))) {
      update.run();
    } else {
      session.enforcement().provisionally(stage.schema(), update);
    }
    session.update("DELETE FROM %s WHERE %s < 0".formatted(stage.rows.name(), WorkTable.NUMBER));
  }

  private void stagePlaceholders(
      BitSet rows, Map<Integer, Placeholders> placeholders, int[] count) {
    int width = stage.rows.table.columns().size();
    int numberAt = target.fields().size();
    Row batch = new Row();
    stage.rows.scan(
        stage.among(rows),
        row -> {
          for (int i = 0; i < numberAt; i++) {
            Placeholders given = placeholders.get(i);
            if (i < target.keys()) {
              batch.add(row, i);
            } else {
              batch.add(given == null ? null : given.get(count[0]));
            }
          }
          batch.add(Integer.toString(- ++count[0]));
          // A row that was sent without the field keeps its value, which nothing would put back.
          batch.add(stage.absences(LazyWorkTable.number(row, numberAt)));
        });
    int loaded = batch.size() / width;
    session.load(new Batch(stage.rows.name(), stage.rows.table.columns(), batch, width, 0, loaded));
  }

  private TableColumn column(int field) {
    return target.fields().get(field).column();
  }
}
