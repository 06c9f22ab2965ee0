package rds.merge;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.database.Session;
import rds.database.schema.Table;
import rds.merge.plan.MergeTarget;

/** Puts steps in an order in which their {@code Lookup} fields can find their rows. */
public final class LookupOrder {
  private LookupOrder() {}

  /**
   * Each step comes after those that it looks ids up in, and otherwise keeps its place. A circle
   * starts at a step whose references can be NULL until the others are written. Since steps are
   * then written one after another, each also waits for its foreign keys' parents where it can.
   */
  public static <T> List<T> of(Session session, List<T> steps, Function<T, MergeTarget> target) {
    List<T> ordered = new ArrayList<>();
    List<T> left = new ArrayList<>(steps);
    List<MergeTarget> targets = new ArrayList<>(steps.stream().map(target).toList());
    if (targets.stream()
        .flatMap(each -> each.fields().stream())
        .allMatch(field -> field.lookup() == null)) {
      return steps;
    }
    BiPredicate<MergeTarget, Table> looksUp =
        (child, parent) -> child.fields().stream().anyMatch(field -> field.looksUpIn(parent));
    BiPredicate<MergeTarget, Table> refers =
        (child, parent) ->
            session.schema(child.table()).foreignKeys().stream()
                .anyMatch(key -> key.parent().isIn(parent));
    BiPredicate<MergeTarget, Table> needs =
        (child, parent) ->
            child.fields().stream()
                .anyMatch(field -> field.looksUpIn(parent) && !field.column().nullable());
    BiPredicate<MergeTarget, Table> requires =
        (child, parent) ->
            session.schema(child.table()).foreignKeys().stream()
                .filter(key -> key.parent().isIn(parent))
                .anyMatch(
                    key ->
                        child.columns().stream()
                            .anyMatch(
                                it -> !it.nullable() && key.child().columns().contains(it.name())));
    while (!left.isEmpty()) {
      int next =
          Stream.of(
                  looksUp.or(refers),
                  needs.or(refers),
                  looksUp.or(requires),
                  needs.or(requires),
                  looksUp,
                  needs)
              .flatMapToInt(waits -> free(targets, waits))
              .findFirst()
              .orElse(0);
      ordered.add(left.remove(next));
      targets.remove(next);
    }
    return ordered;
  }

  /** The positions of those that wait for no other. */
  private static IntStream free(List<MergeTarget> targets, BiPredicate<MergeTarget, Table> waits) {
    return IntStream.range(0, targets.size())
        .filter(
            i ->
                IntStream.range(0, targets.size())
                    .noneMatch(j -> j != i && waits.test(targets.get(i), targets.get(j).table())));
  }
}
