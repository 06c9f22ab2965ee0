package rds.request.select;

import java.util.List;
import java.util.Optional;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.merge.twoway.Fetched;
import rds.protocol.RowsRequest.Want;

/**
 * No rows, since an earlier run found both tables equal and neither has changed.
 *
 * @param since the source's fingerprint at that run
 */
public record UnchangedRows(String alias, String since, KeyList none) implements RowSelection {
  @Override
  public Want want(String alias, List<String> columns) {
    return Want.rows(alias, List.of(), since);
  }

  @Override
  public Optional<RowScope> beginReading() {
    return Optional.of(none);
  }

  @Override
  public Optional<Strategy> fallback() {
    return Optional.of(Strategy.HASHED_KEYS);
  }

  @Override
  public void close() {
    none.close();
  }

  @Override
  public Fetched fetched(MergeTarget target) {
    return new Fetched(out -> {}, null, true);
  }
}
