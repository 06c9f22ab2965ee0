package rds.merge.twoway;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import rds.merge.base.Conflict;
import rds.merge.base.Side;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;

/** What a step's report says of its conflicts: some that are held, and the values that lost. */
final class ConflictNotes {
  /** The journals of the two sites have the values beyond these. */
  private static final int MOST_LOST = 10_000;

  private final List<RowNote> held = new ArrayList<>();
  private final List<RowNote> lost = new ArrayList<>();
  private final List<RowNote> waiting = new ArrayList<>();
  private long losses;

  void add(Decision decision, String key) {
    for (Decision.Contested each : decision.contested()) {
      Conflict conflict = each.conflict();
      Side kept = each.kept();
      if (kept == null && held.size() < StepCounts.EXAMPLES) {
        held.add(new RowNote(RowNote.Kind.CONFLICT, key, conflict.describe()));
      } else if (kept != null && !decision.isHeld() && losses++ < MOST_LOST) {
        lost.add(new RowNote(RowNote.Kind.LOST, key, conflict.describeLoss(kept)));
      }
    }
    if (decision.isHeld()
        && decision.contested().stream().allMatch(each -> each.kept() != null)
        && waiting.size() < StepCounts.EXAMPLES) {
      waiting.add(new RowNote(RowNote.Kind.CONFLICT, key, "it waits for a related row"));
    }
  }

  List<RowNote> lost() {
    return lost;
  }

  List<RowNote> notes() {
    return Stream.of(held, waiting, lost).flatMap(List::stream).toList();
  }

  Stream<String> warnings(String table) {
    return Stream.of(
            "%,d values of %s lost a conflict, and the report lists the first %,d. The others are in the journal of the site where they were replaced."
                .formatted(losses, table, MOST_LOST))
        .filter(any -> losses > MOST_LOST);
  }
}
