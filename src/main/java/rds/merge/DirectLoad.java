package rds.merge;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.database.Batch;
import rds.database.RowsRefused;
import rds.database.schema.TableColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowBatcher;
import rds.merge.stage.StoredValueCheck;
import rds.value.Row;

/** Puts rows straight into an empty table, and refuses them all at anything out of the ordinary. */
final class DirectLoad implements RowBatcher.Destination {
  private final RecordedWrites writes;
  private final MergeTarget target;
  private final @Nullable StoredValueCheck stored;
  private int batches;
  private Optional<String> postponedKey = Optional.empty();

  DirectLoad(RecordedWrites writes, MergeTarget target) {
    this.writes = writes;
    this.target = target;
    boolean unsure = writes.session().dialect().mayAlterValues();
    stored = unsure ? new StoredValueCheck(writes.session(), target) : null;
  }

  @Override
  public void load(Row values, int width, int count) {
    // One batch is too few rows to repay it.
    if (++batches == 2) {
      postponedKey = writes.session().dialect().postponeKey(target.table());
    }
    Batch batch = new Batch(target.table().sql(), target.columns(), values, width, 0, count);
    writes.session().load(batch);
    writes.loaded(target, values, width);
    if (stored != null) {
      stored.loaded(batch);
    }
  }

  /** Called when all rows are in. */
  void finish() {
    postponedKey.ifPresent(writes.session()::update);
    if (stored != null) {
      stored.requireLoaded();
    }
  }

  @Override
  public boolean storesEmptyAsNull() {
    return writes.session().dialect().storesEmptyAsNull();
  }

  @Override
  public void setAside(int number) {
    throw new RowsRefused("a row is bad");
  }

  @Override
  public void absent(int number, int field) {
    if (target.fields().get(field).column().fill() != TableColumn.Fill.NOTHING) {
      throw new RowsRefused("a default is needed");
    }
  }
}
