package rds.request.select;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import rds.merge.base.RowLayout;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.merge.twoway.Fetched;
import rds.protocol.Dataset;
import rds.protocol.RowSink;
import rds.protocol.RowsRequest.Want;
import rds.value.Row;

/** The rows that changed after a position, and the keys of those that are gone. */
public record ChangedRows(Dataset dataset, StepPosition position, String since, KeyList gone)
    implements RowSelection {
  @Override
  public Want want(String alias, List<String> columns) {
    return Want.rows(alias, columns, since);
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
  public Fetched fetched(MergeTarget target) {
    RowLayout layout = RowLayout.of(target);
    return new Fetched(
        out -> gone.keys().orElseThrow().forEach(key -> out.accept(layout.id(key))), null, false);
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
  }
}
