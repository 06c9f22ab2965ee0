package rds.merge;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;

/** Puts steps in an order in which their {@code Lookup} fields can find their rows. */
public final class LookupOrder {
  private LookupOrder() {}

  /**
   * Each step comes after those that it looks ids up in, and otherwise keeps its place. A circle
   * starts at a step whose references can be NULL until the others are written.
   */
  public static <T> List<T> of(List<T> steps, Function<T, MergeTarget> target) {
    List<T> ordered = new ArrayList<>();
    List<T> left = new ArrayList<>(steps);
    List<MergeTarget> targets = new ArrayList<>(steps.stream().map(target).toList());
    while (!left.isEmpty()) {
      int next = firstFree(targets, field -> true);
      next = next >= 0 ? next : Math.max(0, firstFree(targets, f -> !f.column().nullable()));
      ordered.add(left.remove(next));
      targets.remove(next);
    }
    return ordered;
  }

  /** The first in which no such field looks ids up in another of them, or -1. */
  private static int firstFree(List<MergeTarget> targets, Predicate<MappedColumn> binding) {
    for (int i = 0; i < targets.size(); i++) {
      MergeTarget target = targets.get(i);
      Predicate<MappedColumn> waits =
          field ->
              targets.stream()
                  .anyMatch(other -> !other.equals(target) && field.looksUpIn(other.table()));
      if (target.fields().stream().filter(f -> f.lookup() != null).noneMatch(binding.and(waits))) {
        return i;
      }
    }
    return -1;
  }
}
