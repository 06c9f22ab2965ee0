package rds.generator;

import static rds.generator.Feature.CHANGED_AT;
import static rds.generator.Feature.COPY_WRITER_MEANWHILE;
import static rds.generator.Feature.DRY_RUN;
import static rds.generator.Feature.LOCAL_EDITS;
import static rds.generator.Feature.MATCH_ON;
import static rds.generator.Feature.QUEUE;
import static rds.generator.Feature.QUIET_RUNS;
import static rds.generator.Feature.REPLACE_TABLE;
import static rds.generator.Feature.REPLAY;
import static rds.generator.Feature.RESTORE_COPY;
import static rds.generator.Feature.RESTORE_SOURCE;
import static rds.generator.Feature.SOURCE_WRITER_MEANWHILE;
import static rds.generator.Feature.TRACK;
import static rds.generator.Feature.UNDO;
import static rds.generator.Feature.UNDO_AFTER_EDITS;
import static rds.generator.Feature.WRITE_BACK;
import static rds.generator.Feature.XML_ROWS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import rds.generator.RunOracle.Observation;
import rds.protocol.PackedRows;
import rds.testing.SystemProperty;

/** Plays one case: a few rounds of changes on both sides, each followed by a run. */
final class CaseHistory {
  private final CaseModel model;
  private final Dice dice;
  private final SitePair sites;
  private final LiveDatabase source;
  private final LiveDatabase copy;
  private final CaseTasks tasks;
  private final CaseDdl ddl;
  private final SourceWriter sourceWriter;
  private final CopyWriter copyWriter;
  private final ColumnMigrations migrations;
  private final RunOracle oracle;
  private final RecoveryOracle recovery;

  /** Null until one is made, and again after a migration. */
  private DatabaseDump sourceBackup;

  private DatabaseDump copyBackup;

  CaseHistory(CaseTasks tasks, Dice dice, SitePair sites, CaseStatistics statistics) {
    this.tasks = tasks;
    this.model = tasks.model();
    this.dice = dice;
    this.sites = sites;
    source = sites.sources.get(model.source);
    copy = sites.copies.get(model.copy);
    ddl = new CaseDdl(model, dice, source, copy);
    sourceWriter = new SourceWriter(model, dice, source);
    copyWriter = new CopyWriter(model, dice, source, copy);
    migrations = new ColumnMigrations(model, dice, source, copy, sourceWriter);
    oracle = new RunOracle(model, statistics);
    recovery = new RecoveryOracle(model, sites, copy, statistics);
  }

  void play(Transcript transcript) {
    sites.reset(transcript);
    source.reset(transcript);
    copy.reset(transcript);
    ddl.create();
    model.tables.stream()
        .filter(table -> table.has(TRACK))
        .forEach(table -> sites.track(model, table));
    for (int left = dice.between(2, 4); left > 0; left--) {
      changeSource();
      changeCopy();
      sync();
      recover(left == 1);
      restore();
      migrate();
    }
  }

  private void changeSource() {
    sourceWriter.truncate();
    replaceTable();
    repeat(dice.between(1, 4 * model.tables.size()), sourceWriter::write);
  }

  /** The new table has lost its tracking, and all but one of its rows are as they were. */
  private void replaceTable() {
    TableModel table = dice.pick(model.tables);
    if (!model.isParent(table) && !table.has(QUEUE, WRITE_BACK) && dice.use(REPLACE_TABLE, 50)) {
      ddl.replace(table, source.rows(table.name).stream().skip(1).toList());
      sourceBackup = null;
      if (table.has(TRACK) && dice.chance(50)) {
        sites.track(model, table);
      }
    }
  }

  private void changeCopy() {
    if (dice.use(LOCAL_EDITS, 50)) {
      repeat(dice.between(1, 4), copyWriter::write);
      recovery.forget();
    }
    if (model.has(MATCH_ON, WRITE_BACK) && dice.chance(60)) {
      copyWriter.addUnlinkedRows();
      recovery.forget();
    }
  }

  private void sync() {
    if (dice.use(DRY_RUN, 50)) {
      dryRun();
    }
    if (dice.use(XML_ROWS, 40)) {
      compareCodecs();
    }
    // Rows that a write-back adds would be in some of the source's states and not in others.
    if (!model.has(WRITE_BACK) && dice.use(SOURCE_WRITER_MEANWHILE, 60)) {
      run(dice.between(1, 4), 0);
    }
    if (dice.use(COPY_WRITER_MEANWHILE, 60)) {
      run(0, dice.between(1, 4));
    } else if (run(0, 0).result().exit() == 0) {
      // After two, the next run skips the tables that it takes to be unchanged.
      repeat(dice.use(QUIET_RUNS) ? 2 : dice.chance(40) ? 1 : 0, this::runAgain);
    }
  }

  private void runAgain() {
    Observation again = run(0, 0);
    DatabaseState.requireNone(again.before().differences(again.after()), "after a second run");
    if (again.result().changed() > 0) {
      throw new Violation("a second run wrote rows", again.result());
    }
  }

  private void dryRun() {
    DatabaseState sourceBefore = source.state();
    DatabaseState before = copy.state();
    sites.run(tasks, true);
    DatabaseState.requireNone(before.differences(copy.state()), "after a dry run");
    DatabaseState.requireNone(
        sourceBefore.differences(source.state()), "at the source of a dry run");
  }

  /** What a run would do, and the rows that it would skip, do not depend on how rows travel. */
  private void compareCodecs() {
    RunResult packed = sites.run(tasks, true);
    RunResult xml = runWithXml(true);
    if (!packed.told().equals(xml.told())) {
      throw new Violation("packed rows and XML give different results", List.of(packed, xml));
    }
  }

  @SuppressWarnings("try") // The property is only held.
  private RunResult runWithXml(boolean dryRun) {
    try (SystemProperty xml = SystemProperty.of(PackedRows.PROPERTY, false)) {
      return sites.run(tasks, dryRun);
    }
  }

  /** Makes and judges one run, while the applications make so many writes. */
  private Observation run(int sourceWrites, int copyWrites) {
    if (dice.offers(REPLAY)) {
      recovery.keepBackup();
    }
    List<DatabaseState> sources = new ArrayList<>(List.of(source.state()));
    DatabaseState before = copy.state();
    boolean xml = dice.use(XML_ROWS, 50);
    CompletableFuture<Void> writers =
        CompletableFuture.runAsync(
            () -> {
              repeatSlowly(
                  sourceWrites,
                  () -> {
                    sourceWriter.write();
                    sources.add(source.state());
                  });
              repeatSlowly(copyWrites, () -> copyWriter.writeNote(before));
            },
            work -> new Thread(work, "application").start());
    RunResult result;
    try {
      result = xml ? runWithXml(false) : sites.run(tasks, false);
    } finally {
      writers.join();
    }
    Observation run = new Observation(sources, source.state(), before, copy.state(), result);
    oracle.check(run);
    recovery.add(run);
    if (copyWrites > 0) {
      recovery.forget();
    }
    if (!result.failed()) {
      model.tables.forEach(TableModel::markCopied);
    }
    return run;
  }

  private void recover(boolean last) {
    if (recovery.hasRuns() && dice.use(REPLAY, last ? 100 : 25)) {
      recovery.replay();
    }
    if (recovery.hasRuns() && dice.use(UNDO_AFTER_EDITS, 40)) {
      recovery.undoAfter(() -> repeat(dice.between(1, 3), copyWriter::write));
    } else if (recovery.hasRuns() && dice.use(UNDO, last ? 100 : 15)) {
      recovery.undoAll();
    }
  }

  private void restore() {
    if (sourceBackup == null) {
      sourceBackup = dice.offers(RESTORE_SOURCE) ? new DatabaseDump(source) : null;
    } else if (!oracle.awaitsQueuedRows(source.state()) && dice.use(RESTORE_SOURCE, 70)) {
      sourceBackup.restore();
      oracle.sourceRestored(source.state());
      if (model.has(CHANGED_AT)) {
        // ChangedAt follows only writes that set its column.
        copyWriter.forgetPositions();
      }
    }
    if (copyBackup == null) {
      copyBackup = dice.offers(RESTORE_COPY) ? new DatabaseDump(copy) : null;
    } else if (dice.use(RESTORE_COPY, 70)) {
      copyBackup.restore();
      recovery.forget();
    }
  }

  /** A stale column stays for one round, in which runs must tell of it. */
  private void migrate() {
    if (migrations.cureDrift() || migrations.migrate()) {
      sourceBackup = null;
      copyBackup = null;
      recovery.forget();
    }
  }

  private static void repeat(int times, Runnable work) {
    for (int i = 0; i < times; i++) {
      work.run();
    }
  }

  /** Spreads writes over the time that a small run takes. */
  private void repeatSlowly(int times, Runnable work) {
    repeat(
        times,
        () -> {
          LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(dice.between(0, 10_000)));
          work.run();
        });
  }
}
