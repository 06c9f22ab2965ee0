package rds.merge.stage;

import static java.util.stream.Collectors.joining;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.List;
import rds.database.schema.TableColumn;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SelectList;

/** A digest of the rows that a step covers, which shows whether a trigger has changed any. */
public record RowsDigest(long sum) {
  public static RowsDigest ofAll(Stage stage) {
    return without(stage, List.of());
  }

  /** Of those that the step has not fetched, because they were equal to the source's. */
  public static RowsDigest ofUnfetched(Stage stage) {
    return without(stage, List.of(stage.rows, stage.keys));
  }

  private static RowsDigest without(Stage stage, List<LazyWorkTable> left) {
    MergeTarget target = stage.target;
    List<TableColumn> columns = target.synced().stream().map(MappedColumn::column).toList();
    String from =
        target.covered()
            + left.stream()
                .filter(LazyWorkTable::exists)
                .map(
                    table ->
                        " AND NOT EXISTS (SELECT 1 FROM " + table.where(target.sameKey()) + ")")
                .collect(joining());
    long[] sum = {0};
    SelectList list = new SelectList().add(target.table().sql(), columns);
    list.scan(
        stage.session,
        from,
        row -> sum[0] += Hashing.xxh3_64().hashBytesToLong(row.bytes(), 0, row.packedLength()));
    return new RowsDigest(sum[0]);
  }
}
