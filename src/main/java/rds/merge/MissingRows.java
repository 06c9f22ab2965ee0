package rds.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;
import rds.database.Join;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.merge.stage.RowMatch;
import rds.merge.stage.Stage;
import rds.spill.Spool;
import rds.task.MaxDelete;
import rds.value.BadValue;
import rds.value.Row;

/** Finds the local rows that the source lacks, and guards their deletion. */
final class MissingRows {
  private final Stage stage;
  private final MergeTarget target;
  private final @Nullable RowScope scope;
  private final Row buffer = new Row();
  private boolean inconclusive;
  private @Nullable LazyWorkTable parents;

  MissingRows(Stage stage, @Nullable RowScope scope) {
    this.stage = stage;
    this.target = stage.target;
    this.scope = scope;
  }

  /** Whether the scope's keys did not find their rows exactly, so that all rows are needed. */
  boolean isInconclusive() {
    return inconclusive;
  }

  /** From now on a row is missing only if its key begins with that of one of these rows. */
  void keepToChildrenOf(LazyWorkTable rows) {
    parents = rows;
  }

  boolean hasParents() {
    return parents != null;
  }

  /** Puts the keys of local rows that nothing staged matches into the key table. */
  BitSet find() {
    BitSet gone = new BitSet();
    LazyWorkTable rows = stage.rows.create();
    if (scope != null && scope.keys().isPresent()) {
      BitSet local = stageKeys(scope.keys().get(), scope.isListed());
      if (scope.plannedInserts().isPresent()) {
        return local;
      }
      String unmatched =
          "NOT EXISTS (SELECT 1 FROM %s rds_a WHERE %s)"
              .formatted(rows.name(), stage.keys.sameKey("rds_a", Join.WORK));
      stage.keys.scan(unmatched, row -> gone.set(LazyWorkTable.number(row, target.keys())));
      gone.and(local);
    } else {
      String key = target.key().stream().map(target::qualified).collect(joining(", "));
      String unmatched = " AND NOT EXISTS (SELECT 1 FROM " + rows.where(target.sameKey()) + ")";
      if (parents != null) {
        String ofParent = target.sameKey(parents.table.keys());
        unmatched += " AND EXISTS (SELECT 1 FROM " + parents.create().where(ofParent) + ")";
      }
      long count =
          stage.keys.fill(
              key + ", " + stage.session.dialect().rowNumber(), target.covered() + unmatched);
      stage.keys.filled();
      gone.set(1, Math.toIntExact(count + 1));
    }
    return gone;
  }

  /** Fails if {@code MaxDelete} does not allow so many deletions. */
  void requireAllowed(int deletions) {
    MaxDelete guard = target.deleteMissing();
    if (guard == null || deletions == 0 || isFew(guard, deletions)) {
      return;
    }
    long total = stage.session.count("SELECT COUNT(*) FROM " + target.covered());
    if (!guard.allows(deletions, total)) {
      String cure =
          "If the source has really lost them, run once with --allow-deletes"
              + target.cure(", or raise <MaxDelete>.", ".");
      throw Failure.failed(
              "This run would delete %,d of the %,d rows in %s, so nothing was changed."
                  .formatted(deletions, total, target.table().label()))
          .curedBy(Cure.Action.ALLOW_DELETES.of("", cure));
    }
  }

  /** Saves counting a large table for the sake of a few deletions. */
  private boolean isFew(MaxDelete guard, int deletions) {
    return IntStream.of(2, 100)
        .mapToLong(times -> (long) times * deletions)
        .anyMatch(
            rows ->
                rows < 100_000
                    && guard.allows(deletions, rows)
                    && stage.session.hasRows(target.covered(), (int) rows));
  }

  /** Each key must find its row again, and no row that the comparison passed as equal. */
  private BitSet stageKeys(Spool keys, boolean mayLackRows) {
    int[] count = {0};
    stage.keys.fill(out -> keys.forEach(key -> out.accept(numbered(key, count[0]++))));
    RowMatch found = RowMatch.of(stage, stage.keys);
    inconclusive |= found.respelled || (found.matched.cardinality() < count[0] && !mayLackRows);
    return found.matched;
  }

  /** A local key may not fit its column's type, since SQLite lets any value into any column. */
  private Row numbered(Row key, int number) {
    buffer.clear();
    for (int i = 0; i < key.size(); i++) {
      try {
        buffer.add(target.fields().get(i).column().type().convert(requireNonNull(key.text(i))));
      } catch (BadValue e) {
        inconclusive = true;
        buffer.addNull();
      }
    }
    buffer.add(Integer.toString(number));
    return buffer;
  }
}
