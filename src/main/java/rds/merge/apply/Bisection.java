package rds.merge.apply;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.Limit;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;

/**
 * Writes changes in an order that their constraints allow, without having to understand them.
 * Normally each change is one statement. Rows that the database refuses are found by bisection.
 */
public final class Bisection {
  /** So many refusals in the first pass suggest that deletions must make room first. */
  private static final int FIRST_PASS_REFUSALS = 200;

  /** Where a bad row fails the run, there is no need to find them all. */
  private static final int FAILING_RUN_REFUSALS = 2000;

  private final RecordedWrites writes;
  private final TriggerUpdates triggers;
  private final Map<PendingWrite, Findings> findings = new HashMap<>();

  /** What the last pass learnt of one change. */
  static final class Findings {
    private final Map<Integer, String> single = new HashMap<>();

    /** Refusals that named many rows at once. */
    private final List<Stage.Refusal> several = new ArrayList<>();

    final BitSet refused = new BitSet();

    /** Whether it stopped at its limit of refusals, before all rows were tried. */
    boolean unfinished;

    private long refusalsLeft;
    private boolean backwards;

    private void add(BitSet rows, String reason) {
      if (rows.cardinality() == 1) {
        single.put(rows.nextSetBit(0), reason);
      } else {
        several.add(new Stage.Refusal(reason, rows));
      }
      refused.or(rows);
      refusalsLeft--;
    }

    String reason(int row) {
      String reason = single.get(row);
      return reason != null
          ? reason
          : several.stream()
              .filter(each -> each.rows().get(row))
              .findFirst()
              .orElseThrow()
              .reason();
    }
  }

  Bisection(RecordedWrites writes, TriggerUpdates triggers) {
    this.writes = writes;
    this.triggers = triggers;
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
        if (!change.pending.isEmpty()) {
          writes.progress().begin("Writing " + change.stage.target.table().label());
          triggers.around(
              List.of(change), () -> change.attempt(RowNumbers.copy(change.pending), writes));
        }
      }
    }
  }

  /**
   * Writes what it can of these changes alone: with {@code bisecting}, all but the refused rows.
   */
  static void write(List<PendingWrite> changes, RecordedWrites writes, boolean bisecting) {
    // This is part of a larger write, whose triggers are watched as a whole.
    Bisection bisection = new Bisection(writes, new TriggerUpdates(writes.unrecorded()));
    bisection.whole(changes);
    long before = Long.MAX_VALUE;
    for (int pass = 1; bisecting && pending(changes) > 0 && pending(changes) < before; pass++) {
      before = pending(changes);
      bisection.bisect(changes, pass);
      bisection.whole(changes);
    }
  }

  /** Passes go forwards and backwards in turn, so a chain of rows unwinds from either end. */
  void bisect(List<PendingWrite> changes, int pass) {
    for (PendingWrite change : changes) {
      if (!change.pending.isEmpty()) {
        if (change.workTable().exists()) {
          change.stage.session.dialect().searching(change.workTable().table);
        }
        Findings found = new Findings();
        found.refusalsLeft =
            pass == 0
                ? FIRST_PASS_REFUSALS
                : change.stage.target.skipBadRows()
                    ? Limit.REFUSED_ROWS.value()
                    : FAILING_RUN_REFUSALS;
        found.backwards = pass % 2 == 1;
        findings.put(change, found);
        triggers.around(
            List.of(change), () -> bisect(change, change.pending.stream().toArray(), found));
      }
    }
  }

  private void bisect(PendingWrite change, int[] numbers, Findings found) {
    writes.progress().advance(0);
    if (numbers.length == 0) {
      return;
    }
    if (found.refusalsLeft <= 0) {
      found.unfinished = true;
      return;
    }
    BitSet rows = new BitSet();
    Arrays.stream(numbers).forEach(rows::set);
    Optional<Stage.Refusal> refused = change.attempt(rows, writes);
    if (refused.isEmpty()) {
      return;
    }
    BitSet atFault = numbers.length == 1 ? rows : RowNumbers.both(rows, refused.get().rows());
    if (!atFault.isEmpty()) {
      found.add(RowNumbers.both(atFault, change.pending), refused.get().reason());
      bisect(change, RowNumbers.without(rows, atFault).stream().toArray(), found);
      return;
    }
    int[] lower = Arrays.copyOfRange(numbers, 0, numbers.length / 2);
    int[] upper = Arrays.copyOfRange(numbers, lower.length, numbers.length);
    bisect(change, found.backwards ? upper : lower, found);
    bisect(change, found.backwards ? lower : upper, found);
  }
}
