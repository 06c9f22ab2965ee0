package rds.merge;

import static java.util.stream.Collectors.joining;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.List;
import rds.database.Join;
import rds.database.Pick;
import rds.database.Query;
import rds.database.TableColumn;

/** A digest of the rows that a step covers, which shows whether a trigger has changed any. */
record RowsDigest(long sum) {
  static RowsDigest ofAll(Stage stage) {
    return without(stage, List.of());
  }

  /** Of those that the step has not fetched, because they were equal to the source's. */
  static RowsDigest ofUnfetched(Stage stage) {
    return without(stage, List.of(stage.rows, stage.keys));
  }

  private static RowsDigest without(Stage stage, List<Work> left) {
    Target target = stage.target;
    List<TableColumn> columns = target.synced().stream().map(Mapped::column).toList();
    StringBuilder query =
        new StringBuilder("SELECT ")
            .append(columns.stream().map(TableColumn::sql).collect(joining(", ")))
            .append(" FROM ")
            .append(target.covered());
    for (Work work : left) {
      if (work.exists()) {
        query.append(
            " AND NOT EXISTS (SELECT 1 FROM %s %s WHERE %s)"
                .formatted(work.name(), Join.WORK, target.sameKey()));
      }
    }
    long[] sum = {0};
    stage.session.scan(
        Query.of(query.toString()),
        Pick.first(columns.stream().map(TableColumn::type).toList()),
        row -> sum[0] += Hashing.xxh3_64().hashBytesToLong(row.bytes(), 0, row.packedLength()));
    return new RowsDigest(sum[0]);
  }
}
