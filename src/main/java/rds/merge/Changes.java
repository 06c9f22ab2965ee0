package rds.merge;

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
import rds.database.TableColumn;
import rds.database.TableSchema;
import rds.merge.RowNote.Kind;
import rds.value.Row;

/**
 * Makes the changes of several tables. Rows that the database refuses are tried again after the
 * others, until a pass gains nothing, and are then bad rows.
 */
final class Changes {
  private final List<Change> upserts;
  private final List<Change> deletes;
  private final Witness witness;
  private final Progress progress;
  private final Halving halving;

  /** Upserts come parents first, and deletes children first. */
  Changes(List<Change> upserts, List<Change> deletes, Witness witness, Progress progress) {
    this.upserts = upserts;
    this.deletes = deletes;
    this.witness = witness;
    this.progress = progress;
    this.halving = new Halving(witness, progress);
  }

  void apply() {
    search();
    Stream.concat(upserts.stream(), deletes.stream())
        .filter(change -> !change.pending.isEmpty())
        .forEach(this::report);
  }

  /** Makes the changes that it can, and leaves the others pending. True if there are none. */
  boolean search() {
    boolean gained = true;
    for (int pass = 0; gained && pending() > 0; pass++) {
      long before = pending();
      for (List<Change> changes : List.of(upserts, deletes)) {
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
    Stream.concat(upserts.stream(), deletes.stream()).forEach(Change::count);
    return pending() == 0;
  }

  /** Writes rows of which none could go first, and then those that waited for them. */
  private void untangle(List<Change> changes, boolean thorough) {
    long before = Halving.pending(changes);
    if (before > 0) {
      Swaps.resolve(changes, witness, progress, thorough);
      Circles.resolve(changes, witness, progress, thorough);
    }
    if (Halving.pending(changes) < before) {
      halving.whole(changes);
    }
  }

  private long pending() {
    return Halving.pending(upserts) + Halving.pending(deletes);
  }

  private void report(Change change) {
    Halving.Findings found = halving.findings(change);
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
                    () -> blame(change, schema, row, found.reason(Work.number(row, numberAt)))));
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
  private static String blame(Change change, TableSchema schema, Row row, String reason) {
    if (change.kind == Kind.DELETE) {
      return "the source no longer has it, but it cannot be deleted: " + reason;
    }
    Target target = change.stage.target;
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

  static Failure tooManyRefused(Target target, Tally tally) {
    return Failure.failed(
        "The database refused more rows for %s than %s The first:%s"
            .formatted(target.table().name(), Limit.REFUSED_ROWS.describe(), tally.listed(10)));
  }
}
