package rds.merge.apply;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.Limit;
import rds.Progress;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowNumbers;

/**
 * Writes changes in an order that their constraints allow, without having to understand them.
 * Normally each change is one statement. Rows that the database refuses are found by halving.
 */
public final class Bisection {
  /** So many refusals in the first pass suggest that deletions must make room first. */
  private static final int FIRST_PATIENCE = 200;

  /** Where a bad row fails the run, there is no need to find them all. */
  private static final int FAILING_PATIENCE = 2000;

  private final RecordedWrites witness;
  private final Progress progress;
  private final Map<PendingWrite, Findings> findings = new HashMap<>();

  /** What the last pass learnt of one change. */
  static final class Findings {
    private final Map<Integer, String> single = new HashMap<>();

    /** Refusals that named many rows at once. */
    private final List<PendingWrite.Refused> several = new ArrayList<>();

    final BitSet refused = new BitSet();

    /** Whether patience ran out before all rows were tried. */
    boolean unfinished;

    private long patience;
    private boolean backwards;

    private void add(BitSet rows, String reason) {
      if (rows.cardinality() == 1) {
        single.put(rows.nextSetBit(0), reason);
      } else {
        several.add(new PendingWrite.Refused(reason, rows));
      }
      refused.or(rows);
      patience--;
    }

    String reason(int row) {
      return Optional.ofNullable(single.get(row))
          .or(
              () ->
                  several.stream()
                      .filter(each -> each.rows().get(row))
                      .map(PendingWrite.Refused::reason)
                      .findFirst())
          .orElseThrow();
    }
  }

  Bisection(RecordedWrites witness, Progress progress) {
    this.witness = witness;
    this.progress = progress;
  }

  public static long pending(List<PendingWrite> changes) {
    return changes.stream().mapToLong(change -> change.pending.cardinality()).sum();
  }

  Findings findings(PendingWrite change) {
    return findings.computeIfAbsent(change, any -> new Findings());
  }

  boolean isUnfinished() {
    return findings.values().stream().anyMatch(found -> found.unfinished);
  }

  /** Tries each change as one statement, for as long as that gains anything. */
  void whole(List<PendingWrite> changes) {
    for (long before = Long.MAX_VALUE; pending(changes) > 0 && pending(changes) < before; ) {
      before = pending(changes);
      for (PendingWrite change : changes) {
        progress.advance(0);
        if (!change.pending.isEmpty()) {
          change.attempt(RowNumbers.copy(change.pending), witness);
        }
      }
    }
  }

  /** Writes all that can be written of these changes alone. */
  void exhaust(List<PendingWrite> changes) {
    whole(changes);
    long before = Long.MAX_VALUE;
    for (int pass = 1; pending(changes) > 0 && pending(changes) < before; pass++) {
      before = pending(changes);
      halve(changes, pass);
      whole(changes);
    }
  }

  /** Passes go forwards and backwards in turn, so a chain of rows unwinds from either end. */
  void halve(List<PendingWrite> changes, int pass) {
    for (PendingWrite change : changes) {
      if (!change.pending.isEmpty()) {
        change.stage.session.dialect().searching(change.stage.session, change.work().table);
        Findings found = new Findings();
        found.patience =
            pass == 0
                ? FIRST_PATIENCE
                : change.stage.target.skipBadRows() ? Limit.REFUSED_ROWS.value() : FAILING_PATIENCE;
        found.backwards = pass % 2 == 1;
        findings.put(change, found);
        halve(change, change.pending.stream().toArray(), found);
      }
    }
  }

  private void halve(PendingWrite change, int[] numbers, Findings found) {
    progress.advance(0);
    if (numbers.length == 0) {
      return;
    }
    if (found.patience <= 0) {
      found.unfinished = true;
      return;
    }
    BitSet rows = new BitSet();
    Arrays.stream(numbers).forEach(rows::set);
    Optional<PendingWrite.Refused> refused = change.attempt(rows, witness);
    if (refused.isEmpty()) {
      return;
    }
    BitSet blamed = numbers.length == 1 ? rows : RowNumbers.both(rows, refused.get().rows());
    if (!blamed.isEmpty()) {
      found.add(RowNumbers.both(blamed, change.pending), refused.get().reason());
      halve(change, RowNumbers.without(rows, blamed).stream().toArray(), found);
      return;
    }
    int[] lower = Arrays.copyOfRange(numbers, 0, numbers.length / 2);
    int[] upper = Arrays.copyOfRange(numbers, lower.length, numbers.length);
    halve(change, found.backwards ? upper : lower, found);
    halve(change, found.backwards ? lower : upper, found);
  }
}
