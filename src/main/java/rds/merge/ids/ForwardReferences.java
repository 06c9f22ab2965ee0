package rds.merge.ids;

import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import rds.Failure;
import rds.database.WorkTable;
import rds.database.schema.TableColumn;
import rds.merge.apply.ChangeSet;
import rds.merge.outcome.RowNote;
import rds.merge.plan.IdMap;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.ResolvedLookup;
import rds.merge.plan.SelectList;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.Stage;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.value.Row;
import rds.value.ValueType;

/** One field's references to rows that have no local id yet. */
final class ForwardReferences {
  private final Stage stage;

  private final ScratchSpace scratch;
  private final int field;
  private final ResolvedLookup lookup;
  private final int keys;

  /** The rows' keys with the local ids, once those are known. */
  private final Stage resolved;

  private final Row entry = new Row();

  /** For each reference: its row's key, the reference, and the row's number. */
  private Spool waiting;

  ForwardReferences(Stage stage, ScratchSpace scratch, int field, ResolvedLookup lookup) {
    MergeTarget target = stage.target;
    this.stage = stage;

    this.scratch = scratch;
    this.field = field;
    this.lookup = lookup;
    keys = target.keys();
    waiting = scratch.spool();
    resolved =
        new Stage(
            stage.session, target.updating(target.key(), List.of(target.columns().get(field))));
  }

  void clear() {
    waiting = scratch.spool();
  }

  boolean isWaiting() {
    return waiting.size() > 0;
  }

  /** Keeps the batch's last value, which is this field of the row with this number. */
  void add(Row batch, int number) {
    int at = batch.size() - 1;
    entry.clear();
    for (int i = 0; i < keys; i++) {
      entry.add(batch, at - field + i);
    }
    entry.add(batch, at);
    entry.add(Integer.toString(number));
    waiting.add(entry);
  }

  /** Told of a reference: the number of its row, and that of the row it means, or -1. */
  interface Dependency {
    void accept(int number, int referred);
  }

  void dependencies(Dependency dependency) {
    IdMap stagedIds = stagedIds();
    waiting.forEach(
        row -> {
          int found = stagedIds.find(row, keys);
          dependency.accept(
              number(row),
              found < 0 || stagedIds.isAmbiguous(found) ? -1 : stagedIds.number(found));
        });
  }

  /** Sets aside those of these rows whose reference here is to no row, or to another of them. */
  void setAsideOrphans(BitSet orphans) {
    IdMap stagedIds = stagedIds();
    waiting.forEach(
        row -> {
          int found = stagedIds.find(row, keys);
          boolean lost =
              found < 0 || stagedIds.isAmbiguous(found) || orphans.get(stagedIds.number(found));
          if (lost && !stage.aside().get(number(row))) {
            stage.setAside(number(row));
            stage.counts.bad(row, 0, () -> describe(row, "no row, old or new,"));
          }
        });
  }

  /**
   * Writes the references that can be, and gives the numbers of the rows that this changed.
   *
   * @param last whether every row that the database will take is there
   */
  BitSet fillIn(RecordedWrites writes, boolean last) {
    IdMap known = lookup.read(stage.session, scratch);
    resolved.rows.fill(out -> waiting.forEach(row -> resolve(row, known, last, out)));
    try {
      return ChangeSet.update(resolved, writes);
    } catch (Failure e) {
      // The usual message advises skipping bad rows, but these are stored already.
      if (resolved.counts.count(RowNote.Kind.BAD) == 0) {
        throw e;
      }
      throw Failure.failed(
          "Rows of %s could be neither completed nor skipped, so nothing was changed. They refer to new rows, and the update that fills that in was refused:%s"
              .formatted(stage.target.table().label(), resolved.counts.listed()));
    }
  }

  private void resolve(Row row, IdMap known, boolean last, Consumer<Row> out) {
    if (stage.aside().get(number(row))) {
      return;
    }
    int found = known.find(row, keys);
    if (found >= 0 && !known.isAmbiguous(found)) {
      entry.clear();
      for (int i = 0; i < keys; i++) {
        entry.add(row, i);
      }
      known.addValueTo(found, entry);
      entry.add(row, keys + 1);
      out.accept(entry);
    } else if (last) {
      throw Failure.failed(
          "The row %s could be neither completed nor skipped, so nothing was changed: %s. Mend the row that it refers to.%s"
              .formatted(
                  stage.counts.key(row, 0),
                  describe(row, found < 0 ? "a row that was refused" : "several rows"),
                  stage.counts.listed()));
    }
  }

  /** From the ids that good staged rows bring, to those rows' numbers. */
  private IdMap stagedIds() {
    ValueType type = lookup.match().type();
    IdMap numbers = new IdMap(type, scratch);
    SelectList list =
        new SelectList()
            .add(WorkTable.column(idField(stage.target, lookup)), type)
            .number(WorkTable.NUMBER);
    list.scan(
        stage.session,
        stage.rows.name(),
        row -> {
          if (row.hasValue(0) && !stage.aside().get(LazyWorkTable.number(row, 1))) {
            numbers.put(row, 0, row, 1);
          }
        });
    return numbers;
  }

  /** The field that brings the ids which a lookup matches, or -1. */
  static int idField(MergeTarget target, ResolvedLookup lookup) {
    return target.columns().stream().map(TableColumn::name).toList().indexOf(lookup.match().name());
  }

  private int number(Row row) {
    return LazyWorkTable.number(row, keys + 1);
  }

  private String describe(Row row, String howMany) {
    return stage.counts.value(field, row, keys) + " " + lookup.matching(howMany);
  }
}
