package rds.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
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
 * Makes the changes of several tables in an order that their constraints allow, without having to
 * understand them. Normally each change is one statement. Rows that the database refuses are found
 * by halving, and tried again after the others, until a pass gains nothing.
 */
final class Changes {
  /** So many refusals in the first pass suggest that deletions must make room first. */
  private static final int FIRST_PATIENCE = 200;

  /** Where a bad row fails the run, there is no need to find them all. */
  private static final int FAILING_PATIENCE = 2000;

  private final List<Change> upserts;
  private final List<Change> deletes;
  private final Witness witness;
  private final Progress progress;
  private final Map<Change, Refused> refused = new HashMap<>();
  private boolean deletedEarly;

  /** What one pass learnt of one change. */
  private static final class Refused {
    final Map<Integer, String> reasons = new LinkedHashMap<>();
    long count;
    boolean unfinished;
  }

  /** Upserts come parents first, and deletes children first. */
  Changes(List<Change> upserts, List<Change> deletes, Witness witness, Progress progress) {
    this.upserts = upserts;
    this.deletes = deletes;
    this.witness = witness;
    this.progress = progress;
  }

  /** True if deletions went before some upserts, whose rows they may have cascaded to. */
  boolean apply() {
    search();
    Stream.concat(upserts.stream(), deletes.stream())
        .filter(change -> !change.pending.isEmpty())
        .forEach(this::report);
    return deletedEarly;
  }

  /** Makes the changes that it can, and leaves the others pending. True if there are none. */
  boolean search() {
    boolean gained = true;
    for (int pass = 0; gained && pending(upserts) + pending(deletes) > 0; pass++) {
      long before = pending(upserts) + pending(deletes);
      whole(upserts);
      halve(upserts, pass);
      long undeleted = pending(deletes);
      whole(deletes);
      halve(deletes, pass);
      deletedEarly |= pending(upserts) > 0 && pending(deletes) < undeleted;
      gained =
          pending(upserts) + pending(deletes) < before
              || (pass == 0 && refused.values().stream().anyMatch(r -> r.unfinished));
    }
    return pending(upserts) + pending(deletes) == 0;
  }

  private void whole(List<Change> changes) {
    for (long before = Long.MAX_VALUE; pending(changes) > 0 && pending(changes) < before; ) {
      before = pending(changes);
      for (Change change : changes) {
        progress.advance(0);
        if (!change.pending.isEmpty()) {
          change.attempt((BitSet) change.pending.clone(), witness);
        }
      }
    }
  }

  private void halve(List<Change> changes, int pass) {
    for (Change change : changes) {
      if (!change.pending.isEmpty()) {
        change.stage.session.dialect().searching(change.stage.session, change.work().table);
        long patience =
            pass == 0
                ? FIRST_PATIENCE
                : change.stage.target.skipBadRows() ? Limit.REFUSED_ROWS.value() : FAILING_PATIENCE;
        Refused found = new Refused();
        refused.put(change, found);
        int[] numbers = change.pending.stream().toArray();
        halve(change, numbers, 0, numbers.length, new Search(patience, pass % 2 == 1, found));
      }
    }
  }

  /** Passes go forwards and backwards in turn, so a chain of rows unwinds from either end. */
  private record Search(long patience, boolean backwards, Refused found) {}

  private void halve(Change change, int[] numbers, int from, int to, Search search) {
    progress.advance(0);
    if (search.found().count >= search.patience()) {
      search.found().unfinished = true;
      return;
    }
    BitSet rows = new BitSet();
    Arrays.stream(numbers, from, to).forEach(rows::set);
    Optional<String> refusal = change.attempt(rows, witness);
    if (refusal.isPresent() && to - from == 1) {
      if (search.found().count++ < Tally.EXAMPLES) {
        search.found().reasons.put(numbers[from], refusal.get());
      }
    } else if (refusal.isPresent()) {
      int middle = (from + to) >>> 1;
      halve(
          change,
          numbers,
          search.backwards() ? middle : from,
          search.backwards() ? to : middle,
          search);
      halve(
          change,
          numbers,
          search.backwards() ? from : middle,
          search.backwards() ? middle : to,
          search);
    }
  }

  private void report(Change change) {
    Refused found = requireNonNull(refused.get(change));
    BitSet examples = new BitSet();
    found.reasons.keySet().forEach(examples::set);
    int numberAt = change.work().table.copied().size();
    change
        .work()
        .scan(
            change.stage.among(examples),
            row ->
                change.tally.note(
                    Kind.BAD,
                    row,
                    0,
                    () ->
                        blame(
                            change,
                            row,
                            requireNonNull(found.reasons.get(Work.number(row, numberAt))))));
    change.tally.count(Kind.BAD, found.count);
    change.tally.requireNoBadRows();
    if (found.unfinished) {
      throw tooManyRefused(change.stage.target, change.tally);
    }
    if (change.kind != Kind.DELETE) {
      change.pending.stream().forEach(change.stage::setAside);
    }
  }

  /** Adds the values that the database's message seems to be about; SQLite's names none. */
  private static String blame(Change change, Row row, String reason) {
    if (change.kind == Kind.DELETE) {
      return "the source no longer has it, but it cannot be deleted: " + reason;
    }
    Target target = change.stage.target;
    List<TableColumn> columns = target.columns();
    String lower = reason.toLowerCase(Locale.ROOT);
    IntPredicate named =
        i ->
            Pattern.compile(
                    "(?i)(?<![\\p{L}\\d])"
                        + Pattern.quote(columns.get(i).name())
                        + "(?![\\p{L}\\d])")
                .matcher(reason)
                .find();
    IntPredicate refers =
        i ->
            row.hasValue(i)
                && TableSchema.of(change.stage.session, target.table())
                    .refersBy(columns.get(i).name());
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

  private static long pending(List<Change> changes) {
    return changes.stream().mapToLong(change -> change.pending.cardinality()).sum();
  }
}
