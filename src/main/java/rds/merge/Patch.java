package rds.merge;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.WorkTable;
import rds.database.schema.Table;
import rds.merge.apply.ChangeSet;
import rds.merge.apply.PendingWrite;
import rds.merge.apply.RowConflict;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote.Kind;
import rds.merge.plan.MergeTarget;
import rds.merge.record.Cascades;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.BagMatch;
import rds.merge.stage.BatchLoader;
import rds.merge.stage.RowBatcher;
import rds.merge.stage.RowMatch;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;
import rds.spill.ScratchSpace;
import rds.value.Row;

/**
 * Plans the writes for rows that come with their action, as those of a journal do. Any number of
 * merges can follow one another in a transaction, and alike ones share their work tables.
 */
public final class Patch {
  /** What to do with a step's rows. */
  public enum Action {
    /** Nothing; but the table must hold each just so. */
    EXPECT,
    /** The same, and the merge's other steps may change them by a cascade. */
    EXPECT_CASCADE,
    /** Insert them; the table must hold none of their keys. */
    ADD,
    /** Update those that the table has, and insert the others. */
    PUT,
    /** Update those that the table has. */
    AMEND,
    /** Insert those that the table lacks. */
    SUPPLY,
    /** Delete those that the table has. The step's fields are its key alone. */
    REMOVE
  }

  /**
   * Rows for one table. Steps share work tables if they share the very same target.
   *
   * @param unchanged in a table with no key, equal rows that do not count as the step's own
   */
  public record Step(
      Action action,
      MergeTarget target,
      Consumer<Consumer<Row>> rows,
      Consumer<Consumer<Row>> unchanged) {
    public Step(Action action, MergeTarget target, Consumer<Consumer<Row>> rows) {
      this(action, target, rows, out -> {});
    }
  }

  private record Slot(int position, Action action, MergeTarget target) {}

  private final RecordedWrites writes;
  private final Map<Slot, Stage> stages = new LinkedHashMap<>();

  /** For the keys of the rows that a cascade may reach; null if it may reach any. */
  private final @Nullable ScratchSpace exact;

  /** For steps that cannot cascade. */
  public Patch(WriteTransaction transaction) {
    this(transaction, null, false);
  }

  /**
   * With scratch space, it plays a journal, and records and counts what its steps cascade to.
   *
   * @param exact whether it locks the rows that it expects, and lets no cascade reach others
   */
  public Patch(WriteTransaction transaction, @Nullable ScratchSpace scratch, boolean exact) {
    this.writes = transaction.writes(scratch);
    this.exact = exact ? scratch : null;
    if (scratch != null) {
      writes.playBack();
    }
  }

  /** Makes a merge's work tables, in the DDL phase. */
  public void prepare(List<Step> steps) {
    IntStream.range(0, steps.size()).forEach(i -> stage(i, steps.get(i)));
  }

  /** Makes one merge's changes, and commits nothing. Steps come parents first. */
  public void apply(List<Step> steps) {
    try (OwnRows own = exact == null ? null : new OwnRows(exact)) {
      merge(steps, own);
    } catch (Failure e) {
      // The usual message advises skipping bad rows, which a patch cannot do.
      for (Stage stage : stages.values()) {
        if (stage.counts.count(Kind.BAD) > 0) {
          throw new RowConflict(
              "%s refuses these rows:%s"
                  .formatted(stage.target.table().label(), stage.counts.listed()));
        }
      }
      throw e;
    }
  }

  private void merge(List<Step> steps, @Nullable OwnRows own) {
    writes.recorder().nextMerge();
    writes.guard(own == null ? Cascades.Guard.NONE : own);
    List<PendingWrite> upserts = new ArrayList<>();
    List<PendingWrite> deletes = new ArrayList<>();
    List<Stage> sharingKeys = new ArrayList<>();
    List<Stage> written = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      Stage stage = stage(i, step);
      int rows = load(step, stage);
      if (step.target().isKeyless()) {
        planKeyless(step, stage, rows, upserts, deletes);
        continue;
      }
      if (own != null) {
        lock(step.action(), stage, own);
      }
      RowMatch match = RowMatch.of(stage, stage.rows);
      plan(step.action(), match, match.unmatched(rows), upserts, deletes);
      if (Set.of(Action.ADD, Action.PUT, Action.AMEND).contains(step.action())) {
        written.add(stage);
      }
      if (step.action() == Action.PUT && match.pairs > match.matched.cardinality()) {
        sharingKeys.add(stage);
      }
    }
    writes.progress().begin("Writing");
    List<PendingWrite> firing =
        Stream.concat(upserts.stream(), deletes.stream())
            .filter(change -> !change.pending.isEmpty() && change.firesTriggers())
            .toList();
    new ChangeSet(upserts, deletes, writes).apply();
    repair(written, firing);
    for (Stage stage : sharingKeys) {
      requireNone(
          RowMatch.of(stage, stage.rows).changed,
          stage,
          "among several of one key, with no primary key to tell them apart");
    }
  }

  private static void plan(
      Action action,
      RowMatch match,
      BitSet unmatched,
      List<PendingWrite> upserts,
      List<PendingWrite> deletes) {
    Stage stage = match.stage;
    switch (action) {
      case EXPECT, EXPECT_CASCADE -> {
        requireNone(unmatched, stage, "gone");
        requireNone(match.changed, stage, "changed");
      }
      case ADD -> {
        requireNone(match.matched, stage, "there again");
        upserts.add(new PendingWrite(Kind.INSERT, match, unmatched));
      }
      case PUT -> {
        upserts.add(new PendingWrite(Kind.UPDATE, match, match.changed));
        upserts.add(new PendingWrite(Kind.INSERT, match, unmatched));
      }
      case AMEND -> upserts.add(new PendingWrite(Kind.UPDATE, match, match.changed));
      case SUPPLY -> upserts.add(new PendingWrite(Kind.INSERT, match, unmatched));
      case REMOVE -> {
        stage.keys.fill(stage.keys.table.keyList() + ", " + WorkTable.NUMBER, stage.rows.name());
        stage.keys.filled();
        deletes.add(0, new PendingWrite(Kind.DELETE, match, match.matched));
      }
    }
  }

  /** Rows are found by their values, and equal ones are counted. */
  private void planKeyless(
      Step step, Stage stage, int rows, List<PendingWrite> upserts, List<PendingWrite> deletes) {
    RowMatch none = RowMatch.none(stage);
    if (step.action() == Action.ADD) {
      upserts.add(new PendingWrite(Kind.INSERT, none, none.unmatched(rows)));
      return;
    }
    BagMatch match = BagMatch.withPaired(stage, step.unchanged(), writes.scratch());
    if (step.action() == Action.PUT) {
      upserts.add(new PendingWrite(Kind.INSERT, none, match.unmatched()));
      return;
    }
    if (exact != null) {
      requireNone(match.unmatched(), stage, "gone or changed");
    }
    deletes.add(0, PendingWrite.deleting(stage, match));
  }

  /** Gives the steps' rows their values again, where the triggers of these writes changed them. */
  private void repair(List<Stage> written, List<PendingWrite> firing) {
    List<PendingWrite> repairs = new ArrayList<>();
    for (Stage stage : written) {
      Table table = stage.target.table();
      if (firing.stream().anyMatch(each -> each.stage.effects().mayWrite(each.event(), table))) {
        RowMatch match = RowMatch.of(stage, stage.rows);
        repairs.add(new PendingWrite(Kind.UPDATE, match, match.equalToNone()).asRepair());
      }
    }
    new ChangeSet(repairs, List.of(), writes.unrecorded()).apply();
  }

  /** Locks rows before they are checked, or another could change them between check and write. */
  private void lock(Action action, Stage stage, OwnRows own) {
    if (action == Action.EXPECT || action == Action.EXPECT_CASCADE) {
      String pairs = stage.session.dialect().from(stage.target.join(stage.rows.table));
      writes.locks().lock(stage.target.table(), pairs, true);
    }
    if (action == Action.REMOVE || action == Action.EXPECT_CASCADE) {
      own.add(stage, action == Action.REMOVE);
    }
  }

  /** Moves generators past the ids written, and says what was done to each table. */
  public List<Outcome> finish() {
    List<Outcome> all = new ArrayList<>();
    for (Stage stage : stages.values()) {
      if (exact == null) {
        stage.advanceIdentities();
      } else {
        // An undo brings back only ids that were given before, so it needs no right to a sequence.
        writes.session().ifAllowed(stage::advanceIdentities);
      }
      all.add(stage.counts.outcome());
    }
    all.addAll(writes.cascaded());
    Map<String, Outcome> byTable = new LinkedHashMap<>();
    all.forEach(
        now -> byTable.put(now.table(), byTable.getOrDefault(now.table(), now.undone()).plus(now)));
    return List.copyOf(byTable.values());
  }

  /** Whether the login may read all of the table's columns. */
  public boolean readsWhole(Table table) {
    return writes.locks().mayRead(table.sql());
  }

  private Stage stage(int position, Step step) {
    return stages.computeIfAbsent(
        new Slot(position, step.action(), step.target()),
        slot -> new Stage(writes.session(), slot.target()));
  }

  /** Stages the step's rows, and counts them. */
  private int load(Step step, Stage stage) {
    writes.progress().begin("Reading the journal of " + step.target().table().label());
    stage.rows.clear();
    try (BatchLoader loader = new BatchLoader()) {
      RowBatcher batcher =
          new RowBatcher("", stage.target, stage.counts, stage, loader, writes.progress());
      step.rows().accept(batcher.takingEmptyKeys()::accept);
      batcher.pause();
      stage.counts.requireNoBadRows();
      stage.rows.filled();
      return batcher.rows();
    }
  }

  private static void requireNone(BitSet rows, Stage stage, String state) {
    if (!rows.isEmpty()) {
      BitSet first = RowNumbers.first(rows, 10);
      StringJoiner keys = new StringJoiner("; ", "", rows.equals(first) ? "" : "; ...");
      stage.rows.scan(stage.among(first), row -> keys.add(stage.counts.key(row, 0)));
      throw new RowConflict(rows.cardinality(), stage.target.table(), state, keys.toString());
    }
  }
}
