package rds.request.select;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.protocol.Dataset;
import rds.protocol.RowSink;
import rds.protocol.RowsRequest.Selection;
import rds.protocol.RowsRequest.Want;
import rds.value.Row;

/** The rows that changed after a position, and the keys of those that are gone. */
public final class ChangedRows implements RowSelection {
  private final Dataset dataset;
  private final StepPosition following;
  private final String since;
  private final KeyList gone;

  ChangedRows(
      Dataset dataset, StepPosition following, String since, MergeTarget target, Path scratch) {
    this.dataset = dataset;
    this.following = following;
    this.since = since;
    this.gone = new KeyList(target, scratch, true);
  }

  public String alias() {
    return dataset.alias();
  }

  public StepPosition following() {
    return following;
  }

  @Override
  public Want want(Selection columns) {
    return new Want(columns, null, 0, null, since);
  }

  @Override
  public Optional<RowScope> beginReading() {
    gone.clear();
    return Optional.of(gone);
  }

  /** A source that follows a date names no key, and cannot tell what is gone. */
  @Override
  public List<RowSink> sinks(RowSink table) {
    List<String> key = requireNonNull(dataset.key());
    return key.isEmpty()
        ? List.of(table)
        : List.of(table, new GoneKeys(Dataset.gone(dataset.alias()), key, gone));
  }

  @Override
  public Optional<Strategy> fallback() {
    return Optional.of(Strategy.HASHED_KEYS);
  }

  @Override
  public void close() {
    gone.close();
  }

  private record GoneKeys(String rowAlias, List<String> aliases, KeyList keys) implements RowSink {
    @Override
    public void accept(Row row) {
      keys.keyOf(row, aliases).ifPresent(keys::add);
    }

    /** The copy never took a row with such a key. */
    @Override
    public void refuse(Row row, int field, String reason) {}

    @Override
    public void pause() {}
  }
}
