package rds.merge.record;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.database.RowsRefused;
import rds.database.schema.ForeignKey;
import rds.database.schema.Table;
import rds.database.schema.Trigger;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.spill.RowMarks;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.value.Row;

/** The rows of one table that a statement's cascades delete or change. */
final class CascadedRows {
  private static final int EXAMPLES = 20;

  final TableRows table;
  private final ScratchSpace scratch;
  private final int[] identity;

  /** The rows that are deleted or changed. */
  private final RowMarks reached;

  private final RowMarks removed;
  private final Map<ForeignKey, RowMarks> changedBy = new HashMap<>();
  private final Spool deleted;
  private final Spool updated;
  private final Set<String> written = new HashSet<>();
  private final List<RowNote> notes = new ArrayList<>();

  /** The rows that look like changed ones before the statement, and are not. */
  private final RowMarks lookalikes;

  /** The values that the changed rows keep, by which they are found again. */
  private final RowMarks keptValues;

  private @Nullable String refusal;
  private long ownDeletes;
  private long deletes;
  private long updates;

  CascadedRows(TableRows table, ScratchSpace scratch) {
    this.table = table;
    this.scratch = scratch;
    identity = table.identity();
    reached = new RowMarks(scratch);
    removed = new RowMarks(scratch);
    lookalikes = new RowMarks(scratch);
    keptValues = new RowMarks(scratch);
    deleted = scratch.spool();
    updated = scratch.spool();
  }

  /** Notes a row that the statement writes itself. */
  void own(Row row, boolean deleting) {
    reached.put(row, identity, -1);
    if (deleting) {
      removed.put(row, identity, -1);
      ownDeletes++;
    }
  }

  /**
   * Notes a row that a foreign key reaches. All deletions must come first.
   *
   * @param query the number of the query that found it, from 1
   * @return whether the row's own children are yet to be looked for
   */
  boolean reach(
      Row row,
      ForeignKey key,
      Table parent,
      boolean deleting,
      int query,
      Predicate<Row> permitted) {
    if (deleting ? !isNew(removed, row, query) : removed.get(row, identity) != 0) {
      return false;
    }
    if (isNew(reached, row, query)) {
      if (refusal == null && !permitted.test(row)) {
        refusal =
            "a foreign key would also %s the row %s of %s, which the run did not write"
                .formatted(deleting ? "delete" : "change", key(row), table.table().label());
      }
      (deleting ? deleted : updated).add(row);
      if ((deleting ? deletes++ : updates++) < EXAMPLES) {
        RowNote.Kind kind = deleting ? RowNote.Kind.DELETE : RowNote.Kind.UPDATE;
        notes.add(new RowNote(kind, key(row), "by its foreign key to " + parent.name()));
      }
    }
    if (!deleting) {
      IntStream.of(table.positions(key.child().columns())).forEach(i -> written.add(name(i)));
    }
    return deleting
        || isNew(changedBy.computeIfAbsent(key, any -> new RowMarks(scratch)), row, query);
  }

  /** Rows with no key may be equal, but then one query finds them all. */
  private boolean isNew(RowMarks marks, Row row, int query) {
    int first = marks.get(row, identity);
    if (first == 0) {
      marks.put(row, identity, query);
    }
    return first == 0 || (first == query && table.keys() == 0);
  }

  void requirePermitted() {
    if (refusal != null) {
      throw new RowsRefused(refusal);
    }
  }

  private String key(Row row) {
    return IntStream.of(identity)
        .limit(10)
        .mapToObj(i -> StepCounts.value(table.table().column(name(i)).orElseThrow(), row, i))
        .collect(joining(", "));
  }

  /** How many rows the statement and its cascades are seen to delete. */
  long removals() {
    return ownDeletes + deletes;
  }

  boolean isEmpty() {
    return deletes + updates == 0;
  }

  Outcome outcome() {
    return Outcome.of(table.table().label(), 0, updates, deletes, notes);
  }

  /** Records the rows as they are before the statement. */
  void recordBefore(Recorder recorder) {
    record(recorder, RowImage.Kind.DELETED, Set.of(), deleted::forEach);
    boolean keepsKey = keepsKey();
    RowImage.Kind kind = keepsKey ? RowImage.Kind.BEFORE_UPDATE : RowImage.Kind.REPLACED;
    record(recorder, kind, written, updated::forEach);
    if (updates > 0 && !keepsKey) {
      int[] unchanged = unchanged();
      updated.forEach(row -> keptValues.put(row, unchanged, 1));
      alike(
          row -> {
            if (reached.get(row, identity) == 0) {
              lookalikes.add(row, identity, 1);
            }
          });
    }
  }

  /** Records the changed rows as they are now. With no key to find them by, that takes a scan. */
  void recordAfter(Recorder recorder) {
    if (updates == 0) {
      return;
    }
    if (keepsKey()) {
      record(recorder, RowImage.Kind.AFTER_UPDATE, written, this::findByKey);
    } else {
      record(recorder, RowImage.Kind.REPLACING, written, this::findByValues);
    }
  }

  private void findByKey(Consumer<Row> out) {
    String name = table.table().sql();
    table.matching(
        name, identity, updated::forEach, keys -> table.scan(name + " WHERE ", keys, "", out));
  }

  private void findByValues(Consumer<Row> out) {
    alike(
        row -> {
          if (!lookalikes.take(row, identity)) {
            out.accept(row);
          }
        });
  }

  private boolean keepsKey() {
    return table.keys() > 0 && IntStream.of(identity).noneMatch(this::isWritten);
  }

  private boolean isWritten(int column) {
    return written.contains(name(column));
  }

  private String name(int column) {
    return table.columns().get(column).name();
  }

  /** The rows that agree with a changed one in what the change leaves alone. */
  private void alike(Consumer<Row> consumer) {
    int[] unchanged = unchanged();
    table.scan(
        table.table().sql(),
        row -> {
          if (keptValues.get(row, unchanged) != 0) {
            consumer.accept(row);
          }
        });
  }

  /**
   * The identifying columns that stay as they are. With no key, a trigger may change any of them.
   */
  private int[] unchanged() {
    boolean sure =
        table.keys() > 0
            || table.session().schema(table.table()).triggersOn(Trigger.Event.UPDATE).isEmpty();
    return IntStream.of(identity)
        .filter(i -> sure && !isWritten(i) && TableRows.isStored(table.columns().get(i)))
        .toArray();
  }

  private void record(
      Recorder recorder, RowImage.Kind kind, Set<String> set, Consumer<Consumer<Row>> rows) {
    recorder.recordAll(table.image(kind, set, true), rows);
  }
}
