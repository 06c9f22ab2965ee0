package rds.merge.record;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.capture.PositionTable;
import rds.database.Join;
import rds.database.RowsRefused;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.database.schema.TableColumn.Fill;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SelectList;
import rds.spill.ScratchSpace;
import rds.value.Row;

/**
 * Every write of a merge passes through here. It reads what the write replaces and what it leaves,
 * as the tables themselves hold it and under the rows' locks, for a {@link Recorder}. That includes
 * the rows that foreign keys delete or change along with it, which it also counts.
 */
public final class RecordedWrites {
  private record Cascaded(String table, Outcome outcome) {}

  private final Session session;
  private final Recorder recorder;
  private final RowLocks locks;
  private final Progress progress;
  private final @Nullable ScratchSpace scratch;
  private final List<Cascaded> cascaded = new ArrayList<>();
  private final Map<MergeTarget, Long> loadedUnrecorded = new LinkedHashMap<>();
  private final Set<String> overruled = new HashSet<>();
  private final Set<String> updatedByTriggers = new HashSet<>();
  private boolean playback;
  private Cascades.Guard guard = Cascades.Guard.NONE;
  private CascadeWatcher watcher = CascadeWatcher.NONE;
  private boolean findsCascades;

  /** Only a write transaction makes these. With no scratch space, it looks for no cascades. */
  public RecordedWrites(
      Session session, Recorder recorder, Progress progress, @Nullable ScratchSpace scratch) {
    this.progress = progress;
    this.session = session;
    this.recorder = recorder;
    this.scratch = scratch;
    locks = new RowLocks(session);
    findsCascades = scratch != null;
  }

  public Session session() {
    return session;
  }

  public Recorder recorder() {
    return recorder;
  }

  public Progress progress() {
    return progress;
  }

  public ScratchSpace scratch() {
    return requireNonNull(scratch);
  }

  public RowLocks locks() {
    return locks;
  }

  /** From now on, a write is refused if it would cascade to a row that this does not permit. */
  public void guard(Cascades.Guard next) {
    guard = next;
  }

  public void watch(CascadeWatcher next) {
    watcher = next;
  }

  /**
   * Says that the table's triggers write synced tables. The run takes those writes back or journals
   * them, so the triggers have no part in its undo or replay.
   */
  public void overrulesTriggersOf(Table table) {
    overruled.add(table.sql());
  }

  public boolean overrules(Table table) {
    return overruled.contains(table.sql());
  }

  /** Says that the writes come from a journal, which also holds what their triggers updated. */
  public void playBack() {
    playback = true;
  }

  public boolean isPlayback() {
    return playback;
  }

  /** Records, as a merge of its own, that the rows in these pairs had their work rows' values. */
  public void updatedByTrigger(MergeTarget target, Join pairs) {
    updatedByTriggers.add(target.table().sql());
    String from = session.dialect().from(pairs);
    recorder.nextMerge();
    scan(RowImage.Kind.BEFORE_UPDATE, target, unmapped(target), from, target.fields().size());
    scan(RowImage.Kind.AFTER_UPDATE, target, unmapped(target), from);
    recorder.nextMerge();
  }

  public boolean hasTriggerUpdatesOf(Table table) {
    return updatedByTriggers.contains(table.sql());
  }

  /** As {@link Session#attempt}; what was recorded of a refused action is dropped. */
  public Optional<String> attempt(Runnable action) {
    int mark = recorder.mark();
    int counted = cascaded.size();
    Runnable unwatch = watcher.mark();
    Optional<String> refusal =
        session.attempt(
            () -> {
              action.run();
              loadedUnrecorded.forEach(this::readLoaded);
            });
    loadedUnrecorded.clear();
    if (refusal.isPresent()) {
      recorder.rollBack(mark);
      unwatch.run();
      cascaded.subList(counted, cascaded.size()).clear();
    }
    return refusal;
  }

  /** Runs and records an update of these pairs, which sets each quoted column to its expression. */
  public void update(MergeTarget target, Join pairs, Map<String, String> values, Runnable write) {
    cascading(
        cascades -> cascades.ofUpdate(target.table(), pairs, values),
        () -> read(RowImage.Kind.BEFORE_UPDATE, target, () -> pairs),
        () -> {
          write.run();
          read(RowImage.Kind.AFTER_UPDATE, target, () -> pairs);
        });
  }

  public void delete(MergeTarget target, Join pairs, Runnable write) {
    cascading(
        cascades -> cascades.ofDelete(target.table(), pairs),
        () -> read(RowImage.Kind.DELETED, target, () -> pairs),
        write);
  }

  /** For writes that are not to be recorded, such as the parts of one that is recorded whole. */
  public RecordedWrites unrecorded() {
    RecordedWrites writes = new RecordedWrites(session, Recorder.NONE, progress, scratch);
    writes.findsCascades = false;
    return writes;
  }

  /** Whether a cascade has deleted or changed rows of the table. */
  public boolean cascadedInto(Table table) {
    return cascaded.stream().anyMatch(each -> each.table().equals(table.sql()));
  }

  /** What cascades have done to each table. */
  public List<Outcome> cascaded() {
    Map<String, Outcome> byTable = new LinkedHashMap<>();
    cascaded.forEach(each -> byTable.merge(each.table(), each.outcome(), RecordedWrites::sum));
    return List.copyOf(byTable.values());
  }

  private static Outcome sum(Outcome a, Outcome b) {
    List<RowNote> examples =
        Stream.concat(a.rows().stream(), b.rows().stream()).limit(StepCounts.EXAMPLES).toList();
    return Outcome.of(a.table(), 0, a.updated() + b.updated(), a.deleted() + b.deleted(), examples);
  }

  /** A statement that cascades is a merge of its own, since others may write the same rows. */
  private void cascading(Consumer<Cascades> find, Runnable before, Runnable write) {
    if (!findsCascades) {
      before.run();
      write.run();
      return;
    }
    try (Cascades cascades = new Cascades(session, locks, guard, scratch())) {
      find.accept(cascades);
      List<CascadedRows> found = cascades.found();
      List<CascadedRows> recorded = records() ? found : List.of();
      if (!found.isEmpty()) {
        recorder.nextMerge();
      }
      before.run();
      recorded.forEach(rows -> rows.recordBefore(recorder));
      watcher.watch(
          found.stream().map(rows -> rows.table.table()).toList(), () -> cascades.run(write));
      recorded.forEach(rows -> rows.recordAfter(recorder));
      if (!found.isEmpty()) {
        recorder.nextMerge();
      }
      for (CascadedRows rows : found) {
        cascaded.add(new Cascaded(rows.table.table().sql(), rows.outcome()));
        // Another task may fill that table, and its source's log knows nothing of this.
        new PositionTable(session).forget(rows.table.table());
      }
    }
  }

  /** Records the table's rows in these pairs. Those that are about to change are locked. */
  public void read(RowImage.Kind kind, MergeTarget target, Supplier<Join> pairs) {
    if (!records()) {
      return;
    }
    Table table = target.table();
    boolean updating = kind == RowImage.Kind.BEFORE_UPDATE || kind == RowImage.Kind.AFTER_UPDATE;
    boolean locking = kind == RowImage.Kind.BEFORE_UPDATE || kind == RowImage.Kind.DELETED;
    Join join = pairs.get();
    String from = session.dialect().from(join);
    // A key that is not unique may stand in the work table once for each of its rows.
    boolean repeats = !updating && !target.hasUniqueKey();
    // A policy may show a row that it does not let the login lock.
    if (locking && (repeats || session.schema(table).filtered())) {
      locks.lock(table, from, !updating);
    } else if (locking) {
      from = locks.locking(table, from, !updating);
    }
    if (repeats) {
      from = "%s WHERE EXISTS (SELECT 1 FROM %s)".formatted(join.table(), join.workWhere());
    }
    // A large value that an update cannot change, and that a row can do without, is left out.
    Predicate<TableColumn> omitted =
        column ->
            updating
                && column.type().isBinary()
                && column.nullable()
                && session.schema(table).isPlain();
    scan(kind, target, unmapped(target).stream().filter(omitted.negate()).toList(), from);
  }

  /**
   * Records rows as they go straight into an empty table, inside an attempt. If the table adds ids
   * or defaults to them, it is read at the attempt's end instead.
   */
  public void loaded(MergeTarget target, Row values, int width) {
    List<TableColumn> unmapped = unmapped(target);
    if (unmapped.stream().allMatch(column -> column.fill() == Fill.NOTHING)) {
      recorder.record(
          image(RowImage.Kind.INSERTED, target, target.columns(), unmapped), values, width);
    } else if (records()) {
      loadedUnrecorded.merge(target, (long) values.size() / width, Long::sum);
    }
  }

  private void readLoaded(MergeTarget target, long rows) {
    if (scan(RowImage.Kind.INSERTED, target, unmapped(target), target.table().sql()) != rows) {
      throw new RowsRefused("others have added rows meanwhile");
    }
  }

  public boolean records() {
    return !recorder.equals(Recorder.NONE);
  }

  private long scan(RowImage.Kind kind, MergeTarget target, List<TableColumn> more, String from) {
    return scan(kind, target, more, from, 0);
  }

  /** The first {@code staged} columns are read from the work table. */
  private long scan(
      RowImage.Kind kind, MergeTarget target, List<TableColumn> more, String from, int staged) {
    List<TableColumn> columns = verbatim(target, more);
    SelectList list = new SelectList();
    for (int i = 0; i < staged; i++) {
      list.add(MergeTarget.staged(i), columns.get(i).type());
    }
    list.add(target.table().sql(), columns.subList(staged, columns.size()));
    return recorder.recordAll(
        image(kind, target, columns, List.of()), out -> list.scan(session, from, out));
  }

  private List<TableColumn> verbatim(MergeTarget target, List<TableColumn> more) {
    return Stream.concat(target.columns().stream(), more.stream())
        .map(column -> column.typed(session.dialect().verbatim(column)))
        .toList();
  }

  /** The columns of a whole row, as {@link #record} takes them. */
  public List<TableColumn> stored(MergeTarget target) {
    return verbatim(target, unmapped(target));
  }

  /** Records whole rows that the writer has read itself, and counts them. */
  public long record(RowImage.Kind kind, MergeTarget target, Consumer<Consumer<Row>> rows) {
    return recorder.recordAll(image(kind, target, stored(target), List.of()), rows);
  }

  private static List<TableColumn> unmapped(MergeTarget target) {
    List<String> mapped = target.columns().stream().map(TableColumn::name).toList();
    return target.table().columns().stream()
        .filter(column -> TableRows.isStored(column) && !mapped.contains(column.name()))
        .toList();
  }

  private RowImage image(
      RowImage.Kind kind, MergeTarget target, List<TableColumn> columns, List<TableColumn> empty) {
    List<RowImage.Field> fields = new ArrayList<>();
    for (TableColumn column : columns) {
      int i = fields.size();
      boolean written =
          i < target.fields().size() && target.fields().get(i).role() != MappedColumn.Role.INITIAL;
      RowImage.Role role =
          i < target.keys()
              ? RowImage.Role.KEY
              : written ? RowImage.Role.WRITTEN : RowImage.Role.KEPT;
      fields.add(new RowImage.Field(column.name(), column.type(), role));
    }
    empty.forEach(c -> fields.add(new RowImage.Field(c.name(), c.type(), RowImage.Role.EMPTY)));
    String criteria = target.hasUniqueKey() ? null : target.criteria();
    boolean triggersOff = target.rules().triggersOff() || overrules(target.table());
    return new RowImage(kind, target.table().written(), fields, criteria, false, triggersOff);
  }
}
