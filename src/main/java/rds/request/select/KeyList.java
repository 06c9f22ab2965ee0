package rds.request.select;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.spill.Spool;
import rds.value.BadValue;
import rds.value.Row;

/**
 * The keys that a step is confined to. A local row with such a key that does not come is missing.
 */
final class KeyList implements RowScope, AutoCloseable {
  private final MergeTarget target;
  private final Path scratch;
  private final boolean canWiden;
  private final Row key = new Row();
  private Spool keys;
  private long count;

  KeyList(MergeTarget target, Path scratch, boolean canWiden) {
    this.target = target;
    this.scratch = scratch;
    this.canWiden = canWiden;
    this.keys = new Spool(scratch);
  }

  /** Adds a key in the form that the table stores. */
  void add(Row stored) {
    keys.add(stored);
    count++;
  }

  void clear() {
    keys.close();
    keys = new Spool(scratch);
    count = 0;
  }

  /** An incoming row's key as the table would store it, until the next call; empty if it cannot. */
  Optional<Row> keyOf(Row row, List<String> aliases) {
    key.clear();
    for (MappedColumn field : target.fields().subList(0, target.keys())) {
      int at = field.alias() == null ? -1 : aliases.indexOf(field.alias());
      try {
        if (at >= 0 && !row.isAbsent(at)) {
          field.converter().convert(row, at, key);
        } else {
          key.add(field.fallback() == null ? null : field.fallback().get().text());
        }
      } catch (BadValue e) {
        return Optional.empty();
      }
    }
    return IntStream.range(0, key.size()).allMatch(key::hasValue)
        ? Optional.of(key)
        : Optional.empty();
  }

  @Override
  public boolean isListed() {
    return true;
  }

  @Override
  public boolean canWiden() {
    return canWiden;
  }

  @Override
  public long localRows() {
    return count;
  }

  @Override
  public Optional<Spool> keys() {
    return Optional.of(keys);
  }

  @Override
  public void localOnly(Row key) {}

  @Override
  public void close() {
    keys.close();
  }
}
