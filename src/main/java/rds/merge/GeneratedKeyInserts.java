package rds.merge;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.Batch;
import rds.database.RowsRefused;
import rds.database.Session;
import rds.database.WorkTable;
import rds.database.schema.TableColumn;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.record.RecordedWrites;
import rds.merge.record.RowImage;
import rds.merge.stage.BatchLoader;
import rds.merge.stage.RowBatcher;
import rds.value.Row;

/** Inserts rows that have no key yet, and learns the key that the table gives each. */
public final class GeneratedKeyInserts {
  /** Why a row is refused that its sender could not read back. */
  public static final String HIDDEN = "the task would not show this row to you";

  /** Without the hidden rows, the task's query may hide others. This bounds the tries. */
  private static final int ATTEMPTS = 5;

  private final WriteTransaction transaction;
  private final Session session;
  private final MergeTarget target;
  private final MergeTarget keyed;
  private final LazyWorkTable keys;

  private final Map<Integer, String> refusals = new ConcurrentHashMap<>();

  /** A row's new key, or else why it was refused. */
  public record Result(@Nullable String key, @Nullable String refusal) {}

  /** Made in the DDL phase. The target has no key of its own, and skips bad rows. */
  public GeneratedKeyInserts(WriteTransaction transaction, MergeTarget target, TableColumn key) {
    this.transaction = transaction;
    this.session = transaction.session();
    this.target = target;
    List<MappedColumn> fields = List.of(MappedColumn.asStored(key));
    keyed = new MergeTarget(target.table(), fields, 1, MergeTarget.Rules.USUAL);
    keys = new LazyWorkTable(session, WorkTable.of(target.table(), List.of(key), 1)).create();
  }

  /**
   * Inserts the rows that it can, and commits nothing.
   *
   * @param rows hands over the same rows each time
   * @param hidden picks, from new keys, those whose rows must not stay
   */
  public List<Result> add(
      int count, Consumer<Consumer<Row>> rows, UnaryOperator<Set<String>> hidden) {
    RecordedWrites writes = transaction.writes(null);
    writes.progress().begin("Writing " + target.table().label());
    Map<Integer, String> given = new HashMap<>();
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (session.attempt(() -> insert(rows, hidden, given)).isEmpty()) {
        record(given.values(), writes);
        return IntStream.range(0, count)
            .mapToObj(number -> new Result(given.get(number), refusals.get(number)))
            .toList();
      }
      given.clear();
    }
    throw Failure.failed(
        "The task's query shows other new rows of %s each time. Take any LIMIT out of it."
            .formatted(target.table().label()));
  }

  private void insert(
      Consumer<Consumer<Row>> rows, UnaryOperator<Set<String>> hidden, Map<Integer, String> given) {
    try (BatchLoader loader = new BatchLoader()) {
      RowBatcher batcher =
          new RowBatcher(
              "",
              target,
              new StepCounts(target),
              new Inserts(given),
              loader,
              transaction.progress());
      rows.accept(batcher::accept);
      batcher.pause();
    }
    Set<String> unwanted = hidden.apply(new HashSet<>(given.values()));
    if (!unwanted.isEmpty()) {
      given.forEach(
          (number, key) -> {
            if (unwanted.contains(key)) {
              refusals.put(number, HIDDEN);
            }
          });
      throw new RowsRefused("some rows must not stay");
    }
  }

  private void record(Collection<String> added, RecordedWrites writes) {
    int[] number = {0};
    keys.fill(out -> added.forEach(key -> out.accept(Row.of(key, Integer.toString(number[0]++)))));
    writes.recorder().nextMerge();
    writes.read(RowImage.Kind.INSERTED, keyed, () -> keyed.join(keys.table));
  }

  private final class Inserts implements RowBatcher.Destination {
    private final Map<Integer, String> given;

    Inserts(Map<Integer, String> given) {
      this.given = given;
    }

    @Override
    public void load(Row values, int width, int count) {
      Row good = new Row();
      for (int first = 0; first < count * width; first += width) {
        if (!refusals.containsKey(LazyWorkTable.number(values, first + target.fields().size()))) {
          IntStream.range(first, first + width).forEach(i -> good.add(values, i));
        }
      }
      Batch all =
          new Batch(target.table().sql(), target.columns(), good, width, 0, good.size() / width);
      BatchLoader.bisect(
          session, all, this::add, (one, why) -> refusals.put(number(one, one.from()), why));
    }

    private void add(Batch batch) {
      List<String> added = session.add(batch, keyed.key().get(0));
      IntStream.range(0, added.size())
          .forEach(i -> given.put(number(batch, batch.from() + i), added.get(i)));
    }

    private int number(Batch batch, int row) {
      return LazyWorkTable.number(batch.values(), row * batch.width() + batch.columns().size());
    }

    @Override
    public void explain(int number, Supplier<String> reason) {
      refusals.put(number, reason.get());
    }
  }
}
