package rds.generator;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** How often each feature and outcome occurred, and the failures by kind. */
final class CaseStatistics {
  private final Map<String, Integer> counts = new TreeMap<>();
  private final Map<String, List<Long>> failedSeeds = new TreeMap<>();

  /** What all the cases of a kind of failure have, which often points to its cause. */
  private final Map<String, Set<String>> inCommon = new TreeMap<>();

  void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }

  /** Says whether it is the first of its kind. */
  boolean addFailure(String kind, long seed, List<String> traits) {
    inCommon.computeIfAbsent(kind, any -> new LinkedHashSet<>(traits)).retainAll(traits);
    failedSeeds.computeIfAbsent(kind, any -> new ArrayList<>()).add(seed);
    return failedSeeds.get(kind).size() == 1;
  }

  int countOf(String what) {
    return counts.getOrDefault(what, 0);
  }

  String counts() {
    StringBuilder text = new StringBuilder();
    counts.forEach((what, count) -> text.append("%7d  %s\n".formatted(count, what)));
    return text.toString();
  }

  /** Empty if no case failed. */
  String failures() {
    StringBuilder text = new StringBuilder();
    failedSeeds.forEach(
        (kind, seeds) ->
            text.append(
                "%7d  %s\n         seeds %s, all with %s\n"
                    .formatted(
                        seeds.size(), kind, seeds.stream().limit(8).toList(), inCommon.get(kind))));
    return text.toString();
  }
}
