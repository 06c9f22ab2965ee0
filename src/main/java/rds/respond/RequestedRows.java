package rds.respond;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import rds.protocol.Dataset;
import rds.protocol.RowsRequest;
import rds.protocol.RowsRequest.Want;
import rds.source.SourceQuery;
import rds.task.ResponseTask;

/** What a POST asks of each of a task's datasets. */
final class RequestedRows {
  private final Map<String, Want> byAlias = new HashMap<>();

  /** The position for each dataset of which only the changes are wanted. */
  final Map<String, String> since = new HashMap<>();

  RequestedRows(ResponseTask task, RowsRequest request) {
    for (Want want : request.wants()) {
      String alias = want.selection().alias();
      boolean known = task.serves().stream().anyMatch(step -> step.rowAlias().equals(alias));
      if (!known || byAlias.put(alias, want) != null) {
        throw new BadCall(
            400, "Ask once for each alias, and only for those in the task's description.");
      }
      if (want.since() != null) {
        since.put(alias, want.since());
      }
    }
  }

  /** Asking for a dataset's changes is asking for the keys of its deleted rows too. */
  Optional<Want> of(Dataset dataset) {
    return since.keySet().stream().map(Dataset::gone).anyMatch(dataset.alias()::equals)
        ? Optional.of(Want.rows(dataset.alias(), dataset.columnNames(), null))
        : Optional.ofNullable(byAlias.get(dataset.alias()));
  }

  /** The query for just the columns that are wanted; empty if the dataset is not. */
  Optional<SourceQuery> select(SourceQuery source) {
    String cure = "Ask once for each column, and only for those in the task's description.";
    return of(source.dataset())
        .map(want -> want.selection().columns())
        .map(columns -> columns.isEmpty() ? Optional.of(source) : source.only(columns))
        .map(only -> only.orElseThrow(() -> new BadCall(400, cure)));
  }
}
