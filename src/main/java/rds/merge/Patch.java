package rds.merge;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import rds.Failure;
import rds.Progress;
import rds.database.Session;
import rds.database.WorkTable;
import rds.stream.RowSink;

/**
 * Merges rows whose fate is given, not worked out from a source: those of a journal. Any number of
 * merges can follow one another in a transaction, and alike ones share their work tables.
 */
public final class Patch {
  /** What to do with a step's rows. */
  public enum Action {
    /** Nothing; but the table must hold each just so. */
    EXPECT,
    /** Insert them; the table must hold none of their keys. */
    ADD,
    /** Update those that the table has, and insert the others. */
    PUT,
    /** Update those that the table has. */
    AMEND,
    /** Delete those that the table has. The step's fields are its key alone. */
    REMOVE
  }

  /** Rows for one table. Steps share work tables if they share the very same target. */
  public record Step(Action action, Target target, Consumer<RowSink> rows) {}

  /** The table is not as a step requires. */
  public static final class Conflict extends Failure {
    private static final long serialVersionUID = 1;

    Conflict(String message) {
      super(Kind.FAILED, message, null);
    }
  }

  private record Slot(int position, Action action, Target target) {}

  private record Bench(Stage stage, Tally tally) {}

  private final Session session;
  private final Witness witness;
  private final Progress progress;
  private final Map<Slot, Bench> benches = new LinkedHashMap<>();

  public Patch(Session session, Recorder recorder, Progress progress) {
    this.session = session;
    this.witness = new Witness(session, recorder);
    this.progress = progress;
  }

  /** Makes a merge's work tables, in the DDL phase. */
  public void prepare(List<Step> steps) {
    IntStream.range(0, steps.size()).forEach(i -> bench(i, steps.get(i)));
  }

  /** Makes one merge's changes, and commits nothing. Steps come parents first. */
  public void apply(List<Step> steps) {
    try {
      merge(steps);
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

  private void merge(List<Step> steps) {
    witness.recorder().nextMerge();
    List<Change> upserts = new ArrayList<>();
    List<Change> deletes = new ArrayList<>();
    List<Bench> twinned = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      Bench bench = bench(i, step);
      BitSet unmatched = stage(step, bench);
      Match match = Match.of(bench.stage(), bench.stage().rows);
      unmatched.andNot(match.matched);
      switch (step.action()) {
        case EXPECT -> {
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
        case REMOVE -> {
          keepKeys(bench.stage());
          deletes.add(0, change(RowNote.Kind.DELETE, bench, match, match.matched));
        }
      }
    }
    progress.begin("Writing");
    new Changes(upserts, deletes, witness, progress).apply();
    for (Bench bench : twinned) {
      requireNone(
          Match.of(bench.stage(), bench.stage().rows).changed,
          bench,
          "among several of one key, with no primary key to tell them apart");
    }
  }

  /** Moves generators past the ids written, and says what was done to each table. */
  public List<Outcome> finish() {
    Map<String, Outcome> byTable = new LinkedHashMap<>();
    for (Bench bench : benches.values()) {
      TableMerge.advanceIdentities(bench.stage(), bench.tally());
      Outcome now = bench.tally().outcome();
      byTable.compute(
          bench.stage().target.table().sql(),
          (table, sum) -> requireNonNullElse(sum, now.undone()).plus(now));
    }
    return List.copyOf(byTable.values());
  }

  private Bench bench(int position, Step step) {
    return benches.computeIfAbsent(
        new Slot(position, step.action(), step.target()),
        slot -> {
          Tally tally = new Tally(slot.target());
          return new Bench(new Stage(session, slot.target(), tally), tally);
        });
  }

  /** Gives the numbers of all the step's rows. */
  private BitSet stage(Step step, Bench bench) {
    progress.begin("Reading the journal of " + step.target().table().name());
    bench.stage().rows.clear();
    BitSet all = new BitSet();
    try (Loader loader = new Loader()) {
      Intake intake = new Intake("", step.target(), bench.tally(), bench.stage(), loader, progress);
      step.rows().accept(intake);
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

  private static Change change(RowNote.Kind kind, Bench bench, Match match, BitSet rows) {
    return new Change(kind, bench.stage(), match, bench.tally(), (BitSet) rows.clone());
  }

  private static void requireNone(BitSet rows, Bench bench, String state) {
    if (rows.isEmpty()) {
      return;
    }
    BitSet first = new BitSet();
    rows.stream().limit(10).forEach(first::set);
    StringJoiner keys = new StringJoiner("; ", "", rows.equals(first) ? "" : "; ...");
    bench.stage().rows.scan(bench.stage().among(first), row -> keys.add(bench.tally().key(row, 0)));
    throw new Conflict(
        "%,d row%s of %s %s %s (%s)."
            .formatted(
                rows.cardinality(),
                rows.cardinality() == 1 ? "" : "s",
                bench.stage().target.table().name(),
                rows.cardinality() == 1 ? "is" : "are",
                state,
                keys));
  }
}
