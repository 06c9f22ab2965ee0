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
import rds.Progress;
import rds.database.Session;
import rds.database.WorkTable;
import rds.database.schema.ForeignKey;
import rds.database.schema.Table;
import rds.database.schema.TableSchema;
import rds.merge.apply.ChangeSet;
import rds.merge.apply.PendingWrite;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.MergeTarget;
import rds.merge.record.Cascades;
import rds.merge.record.RecordedWrites;
import rds.merge.record.Recorder;
import rds.merge.stage.BatchLoader;
import rds.merge.stage.RowBatcher;
import rds.merge.stage.RowMatch;
import rds.merge.stage.Stage;
import rds.spill.ScratchSpace;
import rds.value.Row;

/**
 * Merges rows whose fate is given, not worked out from a source: those of a journal. Any number of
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

  /** Rows for one table. Steps share work tables if they share the very same target. */
  public record Step(Action action, MergeTarget target, Consumer<Consumer<Row>> rows) {}

  /** The table is not as a step requires. */
  public static final class Conflict extends Failure {
    private static final long serialVersionUID = 1;

    Conflict(String message) {
      super(Kind.FAILED, message, null);
    }

    static Conflict of(long rows, Table table, String state, String which) {
      return new Conflict(
          "%,d row%s of %s %s %s (%s)."
              .formatted(
                  rows,
                  rows == 1 ? "" : "s",
                  table.name(),
                  rows == 1 ? "is" : "are",
                  state,
                  which));
    }
  }

  private record Slot(int position, Action action, MergeTarget target) {}

  private record Bench(Stage stage, StepCounts tally) {}

  private final Session session;
  private final RecordedWrites witness;
  private final Progress progress;
  private final Map<Slot, Bench> benches = new LinkedHashMap<>();

  private final Map<MergeTarget, KeylessRows> keyless = new LinkedHashMap<>();

  /** Where cascades are guarded, the room for it. */
  private final @Nullable ScratchSpace exact;

  /** For steps that cannot cascade. */
  public Patch(Session session, Recorder recorder, Progress progress) {
    this(new RecordedWrites(session, recorder), progress, null);
  }

  private Patch(RecordedWrites witness, Progress progress, @Nullable ScratchSpace exact) {
    this.session = witness.session();
    this.witness = witness;
    this.progress = progress;
    this.exact = exact;
  }

  /**
   * One that records and counts what its steps cascade to.
   *
   * @param exact whether it locks the rows that it expects, and lets no cascade reach others
   */
  public static Patch of(WriteTransaction transaction, ScratchSpace scratch, boolean exact) {
    return new Patch(
        new RecordedWrites(transaction.session(), transaction.recorder(), scratch),
        transaction.progress(),
        exact ? scratch : null);
  }

  /** Makes a merge's work tables, in the DDL phase. */
  public void prepare(List<Step> steps) {
    IntStream.range(0, steps.size())
        .filter(i -> steps.get(i).target().keys() > 0)
        .forEach(i -> bench(i, steps.get(i)));
  }

  /** Makes one merge's changes, and commits nothing. Steps come parents first. */
  public void apply(List<Step> steps) {
    try (OwnRows own = exact == null ? null : new OwnRows(exact)) {
      merge(steps, own);
    } catch (Failure e) {
      // A task's cure for bad rows, to skip them, is none here.
      for (Bench bench : benches.values()) {
        if (bench.tally().count(RowNote.Kind.BAD) > 0) {
          throw new Conflict(
              "%s refuses these rows:%s"
                  .formatted(bench.stage().target.table().name(), bench.tally().listed(10)));
        }
      }
      throw e;
    }
  }

  private void merge(List<Step> steps, @Nullable OwnRows own) {
    witness.recorder().nextMerge();
    witness.guard(own == null ? Cascades.Guard.NONE : own);
    List<PendingWrite> upserts = new ArrayList<>();
    List<PendingWrite> deletes = new ArrayList<>();
    List<Bench> twinned = new ArrayList<>();
    List<Bench> written = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      if (step.target().keys() == 0) {
        keyless
            .computeIfAbsent(step.target(), target -> new KeylessRows(witness, target, own != null))
            .apply(step.action(), step.rows());
        continue;
      }
      Bench bench = bench(i, step);
      BitSet unmatched = stage(step, bench);
      if (own != null) {
        hold(step, bench.stage(), own);
      }
      RowMatch match = RowMatch.of(bench.stage(), bench.stage().rows);
      unmatched.andNot(match.matched);
      if (Set.of(Action.ADD, Action.PUT, Action.AMEND).contains(step.action())) {
        written.add(bench);
      }
      switch (step.action()) {
        case EXPECT, EXPECT_CASCADE -> {
          requireNone(unmatched, bench, "gone");
          requireNone(match.changed, bench, "changed");
        }
        case ADD -> {
          requireNone(match.matched, bench, "there again");
          upserts.add(change(RowNote.Kind.INSERT, bench, match, unmatched));
        }
        case PUT -> {
          upserts.add(change(RowNote.Kind.UPDATE, bench, match, match.changed));
          upserts.add(change(RowNote.Kind.INSERT, bench, match, unmatched));
          if (match.pairs > match.matched.cardinality()) {
            twinned.add(bench);
          }
        }
        case AMEND -> upserts.add(change(RowNote.Kind.UPDATE, bench, match, match.changed));
        case SUPPLY -> upserts.add(change(RowNote.Kind.INSERT, bench, match, unmatched));
        case REMOVE -> {
          keepKeys(bench.stage());
          deletes.add(0, change(RowNote.Kind.DELETE, bench, match, match.matched));
        }
      }
    }
    progress.begin("Writing");
    List<PendingWrite> firing =
        Stream.concat(upserts.stream(), deletes.stream())
            .filter(change -> !change.pending.isEmpty() && change.firesTriggers())
            .toList();
    new ChangeSet(upserts, deletes, witness, progress).apply();
    repair(written, firing);
    for (Bench bench : twinned) {
      requireNone(
          RowMatch.of(bench.stage(), bench.stage().rows).changed,
          bench,
          "among several of one key, with no primary key to tell them apart");
    }
  }

  /** Gives the steps' rows their values again, where the triggers of these writes changed them. */
  private void repair(List<Bench> written, List<PendingWrite> firing) {
    List<PendingWrite> repairs = new ArrayList<>();
    for (Bench bench : written) {
      Table table = bench.stage().target.table();
      if (firing.stream().anyMatch(each -> each.stage.effects().mayWrite(each.event(), table))) {
        RowMatch match = RowMatch.of(bench.stage(), bench.stage().rows);
        repairs.add(change(RowNote.Kind.UPDATE, bench, match, match.equalToNone()).asRepair());
      }
    }
    new ChangeSet(repairs, List.of(), witness.silent(), progress).apply();
  }

  /** Locks rows before they are checked, or another could change them between check and write. */
  private void hold(Step step, Stage stage, OwnRows own) {
    Action action = step.action();
    if (action == Action.EXPECT || action == Action.EXPECT_CASCADE) {
      String pairs = session.dialect().from(stage.target.join(stage.rows.table));
      witness.locks().lock(stage.target.table(), pairs, true);
    }
    if (action == Action.REMOVE || action == Action.EXPECT_CASCADE) {
      own.add(stage, action == Action.REMOVE);
    }
  }

  /**
   * The tables that changes to this one cascade to.
   *
   * @param hidden whether to give only those that the login may not see whole
   */
  public List<String> cascadesFrom(Table table, boolean hidden) {
    return ForeignKey.to(session, table).stream()
        .filter(ForeignKey::cascades)
        .filter(
            key ->
                !hidden
                    || Cascades.readable(session, witness.locks(), key)
                        .filter(child -> !TableSchema.of(session, child).filtered())
                        .isEmpty())
        .map(key -> key.child().table())
        .distinct()
        .toList();
  }

  /** Moves generators past the ids written, and says what was done to each table. */
  public List<Outcome> finish() {
    List<Outcome> all = new ArrayList<>();
    for (Bench bench : benches.values()) {
      advanceIdentities(bench);
      all.add(bench.tally().outcome());
    }
    keyless.values().forEach(rows -> all.add(rows.outcome()));
    all.addAll(witness.cascaded());
    Map<String, Outcome> byTable = new LinkedHashMap<>();
    all.forEach(
        now -> byTable.put(now.table(), byTable.getOrDefault(now.table(), now.undone()).plus(now)));
    return List.copyOf(byTable.values());
  }

  /** An undo brings back only ids that were given before, so it needs no right to a sequence. */
  private void advanceIdentities(Bench bench) {
    Runnable advance = () -> TableMerge.advanceIdentities(bench.stage(), bench.tally());
    if (exact == null) {
      advance.run();
    } else {
      witness.locks().ifAllowed(advance);
    }
  }

  /** Whether the login may read all of the table's columns. */
  public boolean readsWhole(Table table) {
    return witness.locks().mayRead(table.sql());
  }

  private Bench bench(int position, Step step) {
    return benches.computeIfAbsent(
        new Slot(position, step.action(), step.target()),
        slot -> {
          StepCounts tally = new StepCounts(slot.target());
          return new Bench(new Stage(session, slot.target(), tally), tally);
        });
  }

  /** Gives the numbers of all the step's rows. */
  private BitSet stage(Step step, Bench bench) {
    progress.begin("Reading the journal of " + step.target().table().name());
    bench.stage().rows.clear();
    BitSet all = new BitSet();
    try (BatchLoader loader = new BatchLoader()) {
      RowBatcher intake =
          new RowBatcher("", step.target(), bench.tally(), bench.stage(), loader, progress)
              .takingEmptyKeys();
      step.rows().accept(intake::accept);
      intake.pause();
      all.set(0, intake.rows());
    }
    bench.tally().requireNoBadRows();
    bench.stage().rows.filled();
    return all;
  }

  private void keepKeys(Stage stage) {
    stage.keys.clear();
    session.update(
        "INSERT INTO %s (%s, %s) SELECT %2$s, %3$s FROM %s"
            .formatted(
                stage.keys.name(),
                stage.keys.table.keyList(),
                WorkTable.NUMBER,
                stage.rows.name()));
    stage.keys.filled();
  }

  private static PendingWrite change(RowNote.Kind kind, Bench bench, RowMatch match, BitSet rows) {
    return new PendingWrite(kind, bench.stage(), match, bench.tally(), (BitSet) rows.clone());
  }

  private static void requireNone(BitSet rows, Bench bench, String state) {
    if (rows.isEmpty()) {
      return;
    }
    BitSet first = new BitSet();
    rows.stream().limit(10).forEach(first::set);
    StringJoiner keys = new StringJoiner("; ", "", rows.equals(first) ? "" : "; ...");
    bench.stage().rows.scan(bench.stage().among(first), row -> keys.add(bench.tally().key(row, 0)));
    throw Conflict.of(rows.cardinality(), bench.stage().target.table(), state, keys.toString());
  }
}
