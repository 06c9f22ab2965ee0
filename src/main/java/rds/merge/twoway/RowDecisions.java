package rds.merge.twoway;

import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import rds.merge.base.RowLayout;
import rds.merge.plan.MergeTarget;
import rds.spill.LongMap;

/**
 * One step's decisions. Each is made again when it is asked for, so none takes up memory.
 *
 * @param isBad tells the rows that cannot be stored as the source has sent them
 * @param ties by id, the bits of each row's {@link Tie}s
 */
record RowDecisions(
    MergeTarget target,
    RowLayout layout,
    Candidates candidates,
    ThreeWay rules,
    LongPredicate isBad,
    LongMap ties) {

  Decision of(long id) {
    return isBad.test(id) || candidates.isOutside(id)
        ? Decision.of(candidates.versions(id), Decision.Action.SKIP)
        : rules.decide(candidates.versions(id), ties.get(id));
  }

  void forEach(BiConsumer<Long, Decision> consumer) {
    candidates.forEach(id -> consumer.accept(id, of(id)));
  }

  /** Whether one side lacks a row that is not simply new on the other. */
  boolean hasDeletions() {
    boolean[] any = {false};
    candidates.forEach(
        id -> {
          if (!any[0]) {
            Decision decision = of(id);
            any[0] =
                decision.row().lacking() != null
                    && (decision.removes()
                        || decision.isHeld()
                        || decision.row().ancestor() != null);
          }
        });
    return any[0];
  }

  boolean hasCollisions() {
    boolean[] any = {false};
    candidates.forEach(
        id ->
            any[0] =
                any[0] || (candidates.versions(id).ancestor() == null && rules.collides(of(id))));
    return any[0];
  }

  /** Whether the row had no such tie yet. */
  boolean tie(long id, Tie tie) {
    return !tie.isIn(ties.put(id, ties.get(id) | tie.bit()));
  }
}
