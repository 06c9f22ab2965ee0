package rds.merge.stage;

import static java.util.stream.Collectors.joining;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.List;
import rds.database.Join;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.schema.TableColumn;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;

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
    StringBuilder query =
        new StringBuilder("SELECT ")
            .append(columns.stream().map(TableColumn::sql).collect(joining(", ")))
            .append(" FROM ")
            .append(target.covered());
    for (LazyWorkTable work : left) {
      if (work.exists()) {
        query.append(
            " AND NOT EXISTS (SELECT 1 FROM %s %s WHERE %s)"
                .formatted(work.name(), Join.WORK, target.sameKey()));
      }
    }
    long[] sum = {0};
    stage.session.scan(
        Query.of(query.toString()),
        ResultColumn.first(columns.stream().map(TableColumn::type).toList()),
        row -> sum[0] += Hashing.xxh3_64().hashBytesToLong(row.bytes(), 0, row.packedLength()));
    return new RowsDigest(sum[0]);
  }
}
