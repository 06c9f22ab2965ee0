package rds.merge;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
  public static <T> List<T> of(List<T> steps, Function<T, TableMerge> merge) {
    if (steps.stream().allMatch(step -> merge.apply(step).references == null)) {
      return steps;
    }
    List<T> left = new ArrayList<>(steps);
    List<T> ordered = new ArrayList<>();
    while (!left.isEmpty()) {
      List<MergeTarget> targets = left.stream().map(step -> merge.apply(step).target).toList();
      int next =
          firstFree(targets, field -> true)
              .or(() -> firstFree(targets, field -> !field.column().nullable()))
              .orElse(0);
      ordered.add(left.remove(next));
    }
    return ordered;
  }

  /** The first that has no such field which looks ids up in another of them. */
  private static Optional<Integer> firstFree(
      List<MergeTarget> targets, Predicate<MappedColumn> binding) {
    for (int i = 0; i < targets.size(); i++) {
      MergeTarget target = targets.get(i);
      List<MappedColumn> fields =
          target.fields().stream().filter(field -> field.lookup() != null).filter(binding).toList();
      if (fields.stream()
          .noneMatch(
              field ->
                  targets.stream()
                      .anyMatch(
                          other -> !other.equals(target) && field.looksUpIn(other.table())))) {
        return Optional.of(i);
      }
    }
    return Optional.empty();
  }
}
