package rds.merge.apply;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.database.schema.ForeignKey;
import rds.database.schema.TableColumn;
import rds.database.schema.TableSchema;
import rds.merge.outcome.RowNote.Kind;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SqlText;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowMatch;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;
import rds.value.Row;

/**
 * The writes that a planner wants made in several tables, and the one applier of them: a sync, an
 * undo, a replay and write-back all end here. Rows that the database refuses are tried again after
 * the others, until a pass gains nothing, and are then bad rows.
 */
public final class ChangeSet {
  private final List<PendingWrite> upserts;
  private final List<PendingWrite> deletes;
  private final RecordedWrites writes;

  private final TriggerUpdates triggers;
  private final Bisection bisection;

  /** Upserts come parents first, and deletes children first. */
  public ChangeSet(List<PendingWrite> upserts, List<PendingWrite> deletes, RecordedWrites writes) {
    this.upserts = upserts;
    this.deletes = deletes;
    this.writes = writes;

    this.triggers = new TriggerUpdates(writes);
    this.bisection = new Bisection(writes, triggers);
  }

  /**
   * Updates the rows that differ from a stage's, as a merge of its own, and gives their numbers.
   */
  public static BitSet update(Stage stage, RecordedWrites writes) {
    RowMatch match = RowMatch.of(stage, stage.rows);
    PendingWrite update = new PendingWrite(Kind.UPDATE, match, match.changed);
    writes.recorder().nextMerge();
    new ChangeSet(List.of(update), List.of(), writes).apply();
    writes.recorder().nextMerge();
    return match.changed;
  }

  public void apply() {
    applyAccepted();
    Stream.concat(upserts.stream(), deletes.stream())
        .filter(change -> !change.pending.isEmpty())
        .forEach(this::report);
  }

  /** Makes the changes that it can, and leaves the others pending. True if there are none. */
  public boolean applyAccepted() {
    // A cascade from a parent could change these rows, and they would not be found again.
    bisection.whole(deletes.stream().filter(change -> change.stage.target.isKeyless()).toList());
    boolean gained = true;
    for (int pass = 0; gained && pending() > 0; pass++) {
      long before = pending();
      write(upserts, pass);
      retryBeforeCascades(pass);
      write(deletes, pass);
      if (pending() == before) {
        resolveCircles(upserts, true);
        resolveCircles(deletes, true);
      }
      if (pending() == before && !bisection.isUnfinished()) {
        new BlockedDeletions(upserts, deletes, writes).resolve(triggers);
      }
      gained = pending() < before || (pass == 0 && bisection.isUnfinished());
    }
    Stream.concat(upserts.stream(), deletes.stream()).forEach(PendingWrite::count);
    return pending() == 0;
  }

  private void write(List<PendingWrite> changes, int pass) {
    bisection.whole(changes);
    resolveCircles(changes, false);
    bisection.bisect(changes, pass);
  }

  /**
   * A row that is to get another parent may be waiting for a deletion in its own table. It must be
   * updated before its old parent goes, or the cascade would take it and its local values.
   */
  private void retryBeforeCascades(int pass) {
    for (int i = 0; i < deletes.size() && Bisection.pending(upserts) > 0; i++) {
      long before = pending();
      if (deletes.subList(i + 1, deletes.size()).stream().anyMatch(this::cascades)) {
        bisection.whole(List.of(deletes.get(i)));
      }
      if (pending() < before) {
        write(upserts, pass);
      }
    }
  }

  private boolean cascades(PendingWrite delete) {
    return !delete.pending.isEmpty()
        && writes.session().referrers(delete.stage.target.table()).stream()
            .anyMatch(ForeignKey::cascades);
  }

  /** Hands over each row that {@link #applyAccepted} has left pending: its number, and why. */
  public void forEachRefused(BiConsumer<Integer, String> consumer) {
    for (PendingWrite change : Stream.concat(upserts.stream(), deletes.stream()).toList()) {
      Bisection.Findings found = bisection.findings(change);
      change.pending.stream()
          .forEach(
              number ->
                  consumer.accept(
                      number,
                      found.refused.get(number)
                          ? found.reason(number)
                          : "too many other rows were refused"));
    }
  }

  /** Writes rows that stand in each other's way, and then those that waited for them. */
  private void resolveCircles(List<PendingWrite> changes, boolean bisecting) {
    long before = Bisection.pending(changes);
    if (before > 0) {
      for (PendingWrite change : changes) {
        if (change.kind == Kind.UPDATE && change.pending.cardinality() > 1) {
          triggers.around(
              List.of(change), () -> new UniqueSwaps(change).resolve(writes, bisecting));
        }
      }
      List<PendingWrite> keyed =
          changes.stream().filter(change -> !change.stage.target.isKeyless()).toList();
      triggers.around(
          keyed.stream().filter(change -> change.kind != Kind.UPDATE).toList(),
          () -> new CircularReferences(keyed, writes, bisecting).resolve());
    }
    if (Bisection.pending(changes) < before) {
      bisection.whole(changes);
    }
  }

  private long pending() {
    return Bisection.pending(upserts) + Bisection.pending(deletes);
  }

  private void report(PendingWrite change) {
    Bisection.Findings found = bisection.findings(change);
    BitSet refused = RowNumbers.both(found.refused, change.pending);
    Stage stage = change.stage;
    // No other statement may run during the scan.
    TableSchema schema = stage.schema();
    change.scan(
        refused,
        (row, number) ->
            stage.counts.note(
                Kind.BAD, row, 0, () -> explain(change, schema, row, found.reason(number))));
    stage.counts.count(Kind.BAD, refused.cardinality());
    stage.counts.requireNoBadRows();
    if (found.unfinished) {
      throw stage.counts.tooManyRefused();
    }
    if (change.kind != Kind.DELETE) {
      change.pending.stream().forEach(change.stage::setAside);
    }
  }

  /** Adds the values that the database's message seems to be about; SQLite's names none. */
  private static String explain(PendingWrite change, TableSchema schema, Row row, String reason) {
    if (change.kind == Kind.DELETE) {
      return "it has to go, but it cannot be deleted: " + reason;
    }
    MergeTarget target = change.stage.target;
    List<TableColumn> columns = target.columns();
    String lower = reason.toLowerCase(Locale.ROOT);
    // A constraint's name often joins its columns' with underscores.
    IntPredicate named =
        i -> SqlText.names(reason.replace('_', ' '), columns.get(i).name().replace('_', ' '));
    IntPredicate refers = i -> row.hasValue(i) && schema.refersBy(columns.get(i).name());
    IntPredicate unique =
        i ->
            i >= target.keys()
                && target.table().indexes().stream()
                    .anyMatch(
                        index -> index.unique() && index.columns().contains(columns.get(i).name()));
    IntPredicate likely =
        lower.matches(".*(foreign key|referential).*")
            ? refers
            : lower.matches(".*(unique|duplicate).*") ? unique : i -> i >= target.keys();
    int[] fields = IntStream.range(0, columns.size()).filter(likely).toArray();
    String values =
        IntStream.of(fields)
            .filter(IntStream.of(fields).anyMatch(named) ? named : i -> true)
            .limit(5)
            .mapToObj(i -> change.stage.counts.value(i, row, i))
            .collect(joining(", "));
    return (values.isEmpty() ? "the row" : values) + " was refused: " + reason;
  }
}
