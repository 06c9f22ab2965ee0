package rds.merge.apply;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.Failure;
import rds.Limit;
import rds.Progress;
import rds.database.schema.TableColumn;
import rds.database.schema.TableSchema;
import rds.merge.outcome.RowNote.Kind;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SqlText;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowNumbers;
import rds.value.Row;

/**
 * Makes the changes of several tables. Rows that the database refuses are tried again after the
 * others, until a pass gains nothing, and are then bad rows.
 */
public final class ChangeSet {
  private final List<PendingWrite> upserts;
  private final List<PendingWrite> deletes;
  private final RecordedWrites witness;
  private final Progress progress;
  private final Bisection halving;

  /** Upserts come parents first, and deletes children first. */
  public ChangeSet(
      List<PendingWrite> upserts,
      List<PendingWrite> deletes,
      RecordedWrites witness,
      Progress progress) {
    this.upserts = upserts;
    this.deletes = deletes;
    this.witness = witness;
    this.progress = progress;
    this.halving = new Bisection(witness, progress);
  }

  public void apply() {
    search();
    Stream.concat(upserts.stream(), deletes.stream())
        .filter(change -> !change.pending.isEmpty())
        .forEach(this::report);
  }

  /** Makes the changes that it can, and leaves the others pending. True if there are none. */
  public boolean search() {
    boolean gained = true;
    for (int pass = 0; gained && pending() > 0; pass++) {
      long before = pending();
      for (List<PendingWrite> changes : List.of(upserts, deletes)) {
        halving.whole(changes);
        untangle(changes, false);
        halving.halve(changes, pass);
      }
      if (pending() == before) {
        untangle(upserts, true);
        untangle(deletes, true);
      }
      gained = pending() < before || (pass == 0 && halving.isUnfinished());
    }
    Stream.concat(upserts.stream(), deletes.stream()).forEach(PendingWrite::count);
    return pending() == 0;
  }

  /** Writes rows of which none could go first, and then those that waited for them. */
  private void untangle(List<PendingWrite> changes, boolean thorough) {
    long before = Bisection.pending(changes);
    if (before > 0) {
      UniqueSwaps.resolve(changes, witness, progress, thorough);
      CircularReferences.resolve(changes, witness, progress, thorough);
    }
    if (Bisection.pending(changes) < before) {
      halving.whole(changes);
    }
  }

  private long pending() {
    return Bisection.pending(upserts) + Bisection.pending(deletes);
  }

  private void report(PendingWrite change) {
    Bisection.Findings found = halving.findings(change);
    BitSet refused = RowNumbers.both(found.refused, change.pending);
    // No other statement may run during the scan.
    TableSchema schema = change.stage.schema();
    int numberAt = change.work().table.copied().size();
    change
        .work()
        .scan(
            change.stage.among(refused),
            row ->
                change.tally.note(
                    Kind.BAD,
                    row,
                    0,
                    () ->
                        blame(
                            change,
                            schema,
                            row,
                            found.reason(LazyWorkTable.number(row, numberAt)))));
    change.tally.count(Kind.BAD, refused.cardinality());
    change.tally.requireNoBadRows();
    if (found.unfinished) {
      throw tooManyRefused(change.stage.target, change.tally);
    }
    if (change.kind != Kind.DELETE) {
      change.pending.stream().forEach(change.stage::setAside);
    }
  }

  /** Adds the values that the database's message seems to be about; SQLite's names none. */
  private static String blame(PendingWrite change, TableSchema schema, Row row, String reason) {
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
    String values =
        Stream.of(likely.and(named), likely)
            .map(
                test ->
                    IntStream.range(0, columns.size())
                        .filter(test)
                        .limit(5)
                        .mapToObj(i -> change.tally.value(i, row, i))
                        .collect(joining(", ")))
            .filter(list -> !list.isEmpty())
            .findFirst()
            .orElse("the row");
    return values + " was refused: " + reason;
  }

  public static Failure tooManyRefused(MergeTarget target, StepCounts tally) {
    return Failure.failed(
        "The database refused more rows for %s than %s The first:%s"
            .formatted(target.table().name(), Limit.REFUSED_ROWS.describe(), tally.listed(10)));
  }
}
