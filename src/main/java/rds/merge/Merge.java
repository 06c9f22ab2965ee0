package rds.merge;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import rds.Progress;
import rds.database.Batch;
import rds.database.RowsRefused;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.apply.Bisection;
import rds.merge.apply.ChangeSet;
import rds.merge.apply.PendingWrite;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.plan.MergeTarget;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.BatchLoader;
import rds.merge.stage.RowBatcher;
import rds.protocol.RowSink;
import rds.value.Row;

/**
 * Brings related tables into line with incoming rows: stage all, upsert forwards, delete backwards.
 */
public final class Merge {
  private final List<TableMerge> tables;

  /** Those that look ids up in a later table, as one table of each circle must. */
  private final List<TableMerge> lookingAhead = new ArrayList<>();

  /** Those from which another step's table inherits. */
  private final List<TableMerge> parents = new ArrayList<>();

  private final Rows rows;
  private final RecordedWrites witness;
  private final TriggerWrites triggers;
  private final Progress progress;

  /** The incoming rows, which can be read more than once. */
  public interface Rows {
    /**
     * Fills the sinks, one for each table from the {@code first} on, in order.
     *
     * @param locking whether the sinks lock rows of the real tables. If so, a stalled download must
     *     end the reading with a {@link RowsRefused}, not keep the application waiting.
     */
    void read(int first, List<RowSink> sinks, boolean locking);
  }

  /**
   * @param earlier the steps that the transaction has merged before these
   */
  public Merge(
      WriteTransaction transaction, List<TableMerge> tables, List<TableMerge> earlier, Rows rows) {
    this.tables = tables;
    this.rows = rows;
    this.witness =
        new RecordedWrites(transaction.session(), transaction.recorder(), tables.get(0).scratch);
    this.progress = transaction.progress();
    this.triggers = new TriggerWrites(tables, earlier, witness, progress);
    List<Table> all =
        Stream.concat(tables.stream(), earlier.stream()).map(each -> each.target.table()).toList();
    for (TableMerge table : tables) {
      if (table.shareWithHeirs(all)) {
        parents.add(table);
      }
    }
  }

  /**
   * Makes the changes, and commits nothing.
   *
   * @param trial whether this is a dry run, which notes examples and leaves sequences alone
   * @param unguarded lifts {@code MaxDelete}
   * @return the tables that need more of their source's rows. If there are any, the transaction
   *     must be rolled back.
   */
  public List<TableMerge> apply(boolean trial, boolean unguarded) {
    if (trial) {
      tables.forEach(table -> table.stage.trial());
    }
    for (int i = 0; i < tables.size(); i++) {
      if (tables.get(i).awaitRowsOf(tables.subList(i + 1, tables.size()))) {
        lookingAhead.add(tables.get(i));
      }
    }
    for (List<List<TableMerge>> left = waves(); !left.isEmpty(); ) {
      left = apply(left, trial, unguarded);
      left.forEach(wave -> wave.forEach(TableMerge::restart));
    }
    if (!trial && insufficient().isEmpty()) {
      tables.forEach(table -> TableMerge.advanceIdentities(table.stage, table.tally));
    }
    return insufficient();
  }

  /** What foreign keys have deleted or changed along with the rows that were written. */
  public List<Outcome> cascaded() {
    return witness.cascaded();
  }

  private List<TableMerge> insufficient() {
    return tables.stream().filter(TableMerge::isInsufficient).toList();
  }

  /**
   * Gives the waves to be merged once more. A new parent may have to wait for a deletion, which
   * waits for its children's; its own new children then come in that second pass.
   */
  private List<List<TableMerge>> apply(
      List<List<TableMerge>> waves, boolean trial, boolean unguarded) {
    List<List<TableMerge>> again = new ArrayList<>();
    List<PendingWrite> upserts = new ArrayList<>();
    List<PendingWrite> deletes = new ArrayList<>();
    List<TableMerge> unfinished = new ArrayList<>();
    for (List<TableMerge> wave : waves) {
      witness.recorder().nextMerge();
      if (!unfinished.isEmpty()) {
        wave.forEach(TableMerge::rehearse);
        again.add(wave);
      }
      boolean last = wave.contains(tables.get(tables.size() - 1));
      // Rows that go straight in are journalled without the ids that later waves refer to.
      if (!trial
          && last
          && again.isEmpty()
          && Bisection.pending(deletes) == 0
          && loadDirectly(wave)) {
        break;
      }
      stage(wave);
      if (!insufficient().isEmpty()) {
        return List.of();
      }
      wave.forEach(table -> table.link(witness, progress, trial));
      wave.forEach(TableMerge::checkReferences);
      List<PendingWrite> writes = upserts(wave);
      List<PendingWrite> removals = deletes(wave, false, unguarded);
      Stream.concat(writes.stream(), removals.stream()).forEach(triggers::expect);
      if (!insufficient().isEmpty()) {
        return List.of();
      }
      if (trial) {
        noteExamples(writes, removals);
      }
      progress.begin("Writing " + names());
      deletes.addAll(0, removals);
      if (last
          && Stream.concat(wave.stream(), lookingAhead.stream()).noneMatch(TableMerge::waits)) {
        upserts.addAll(writes);
      } else if (writeEarly(writes, deletes)) {
        wave.forEach(table -> table.complete(witness, progress, !lookingAhead.contains(table)));
      } else {
        wave.forEach(table -> table.complete(witness, progress, false));
        upserts.addAll(writes);
        unfinished.addAll(wave);
      }
    }
    // Before the deletions, which an old reference could stand in the way of.
    lookingAhead.forEach(table -> table.complete(witness, progress, false));
    upserts.sort(Comparator.comparingInt(TriggerWrites::turn));
    writeHeirsFirst(upserts, deletes);
    new ChangeSet(upserts, deletes, witness, progress).apply();
    restoreCascaded();
    if (!insufficient().isEmpty()) {
      return List.of();
    }
    unfinished.forEach(table -> table.complete(witness, progress, !lookingAhead.contains(table)));
    if (again.isEmpty()) {
      lookingAhead.forEach(table -> table.complete(witness, progress, true));
      triggers.repair(unguarded);
    }
    return insufficient().isEmpty() ? again : List.of();
  }

  /** Which rows are new to a parent shows only once its heirs have theirs. */
  private void writeHeirsFirst(List<PendingWrite> upserts, List<PendingWrite> deletes) {
    if (parents.isEmpty()) {
      return;
    }
    Predicate<PendingWrite> waits =
        write ->
            write.kind == RowNote.Kind.INSERT
                && parents.stream().anyMatch(parent -> parent.stage == write.stage);
    upserts.removeIf(waits);
    new ChangeSet(upserts, deletes, witness, progress).search();
    List<PendingWrite> inserts = upserts(parents).stream().filter(waits).toList();
    inserts.forEach(triggers::expect);
    upserts.addAll(0, inserts);
  }

  /** A cascade may have taken or changed rows that the source still has. */
  private void restoreCascaded() {
    List<TableMerge> reached =
        tables.stream().filter(table -> witness.cascadedInto(table.target.table())).toList();
    reached.forEach(TableMerge::doubtUnfetched);
    if (!reached.isEmpty() && insufficient().isEmpty()) {
      witness.recorder().nextMerge();
      new ChangeSet(upserts(reached), List.of(), witness, progress).apply();
    }
  }

  /** Counts and notes the differences, and writes to no real table. Returns as {@link #apply}. */
  public List<TableMerge> list() {
    stage(tables);
    if (!insufficient().isEmpty()) {
      return insufficient();
    }
    List<PendingWrite> upserts = upserts(tables);
    List<PendingWrite> deletes = deletes(tables, true, true);
    noteExamples(upserts, deletes);
    Stream.concat(upserts.stream(), deletes.stream())
        .forEach(change -> change.tally.count(change.kind, change.pending.cardinality()));
    return insufficient();
  }

  /** A table that looks ids up in an earlier one is staged only once that has been written. */
  private List<List<TableMerge>> waves() {
    List<List<TableMerge>> waves = new ArrayList<>();
    for (TableMerge table : tables) {
      if (waves.isEmpty() || waves.get(waves.size() - 1).stream().anyMatch(table::looksUpIn)) {
        waves.add(new ArrayList<>());
      }
      waves.get(waves.size() - 1).add(table);
    }
    return waves;
  }

  /** Writes rows whose ids others need. False if some must wait for deletions to make room. */
  private boolean writeEarly(List<PendingWrite> writes, List<PendingWrite> deletes) {
    ChangeSet changes = new ChangeSet(writes, List.of(), witness, progress);
    if (deletes.stream().anyMatch(change -> !change.pending.isEmpty())) {
      return changes.search();
    }
    changes.apply();
    return true;
  }

  private void stage(List<TableMerge> wave) {
    List<RowBatcher> intakes = receive(wave, table -> table.stage, false);
    progress.begin("Matching " + names());
    for (int i = 0; i < wave.size(); i++) {
      wave.get(i).staged(intakes.get(i));
    }
  }

  private static List<PendingWrite> upserts(List<TableMerge> wave) {
    return wave.stream().flatMap(table -> table.upserts().stream()).toList();
  }

  private static List<PendingWrite> deletes(
      List<TableMerge> wave, boolean listing, boolean unguarded) {
    List<PendingWrite> deletes = new ArrayList<>();
    wave.forEach(table -> deletes.add(0, table.deletes(listing, unguarded)));
    return deletes;
  }

  private void noteExamples(List<PendingWrite> upserts, List<PendingWrite> deletes) {
    for (TableMerge table : tables) {
      Stream.concat(upserts.stream(), deletes.stream())
          .filter(change -> change.stage == table.stage)
          .forEach(table::noteExamples);
    }
  }

  /** Empty tables need no staging. Anything out of the ordinary undoes this, and is staged. */
  private boolean loadDirectly(List<TableMerge> wave) {
    if (!wave.stream().allMatch(TableMerge::isFirstLoad)) {
      return false;
    }
    List<RowBatcher> intakes = new ArrayList<>();
    if (witness
        .attempt(
            () -> intakes.addAll(receive(wave, table -> new Direct(witness, table.target), true)))
        .isPresent()) {
      progress.advance(-progress.rows());
      return false;
    }
    for (int i = 0; i < wave.size(); i++) {
      wave.get(i).loaded(intakes.get(i));
    }
    return true;
  }

  private List<RowBatcher> receive(
      List<TableMerge> wave,
      Function<TableMerge, RowBatcher.Destination> destination,
      boolean locking) {
    progress.begin("Receiving " + names());
    try (BatchLoader loader = new BatchLoader()) {
      List<RowBatcher> intakes =
          wave.stream()
              .map(
                  table ->
                      new RowBatcher(
                              table.rowAlias,
                              table.target,
                              table.tally,
                              destination.apply(table),
                              loader,
                              progress)
                          .translating(table.references))
              .toList();
      rows.read(tables.indexOf(wave.get(0)), List.copyOf(intakes), locking);
      intakes.forEach(RowBatcher::pause);
      return intakes;
    }
  }

  private String names() {
    return tables.get(0).target.table().name()
        + (tables.size() > 1 ? " and " + (tables.size() - 1) + " more" : "");
  }

  private record Direct(RecordedWrites witness, MergeTarget target)
      implements RowBatcher.Destination {
    @Override
    public void load(Row values, int width, int count) {
      witness
          .session()
          .load(new Batch(target.table().sql(), target.columns(), values, width, 0, count));
      witness.loaded(target, values, width);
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
}
