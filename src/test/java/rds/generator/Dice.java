package rds.generator;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/** All the choices of one case, and the features that it has used. */
final class Dice {
  final Set<Feature> used = EnumSet.noneOf(Feature.class);
  private final Set<Feature> offered = EnumSet.noneOf(Feature.class);
  private final Random random;

  Dice(long seed, Set<Feature> with, Set<Feature> without) {
    // Random's first numbers are alike for neighbouring seeds.
    random = new Random(new SplittableRandom(seed).nextLong());
    for (Feature feature : Feature.values()) {
      if ((chance(feature.percent) || with.contains(feature)) && !without.contains(feature)) {
        offered.add(feature);
      }
    }
  }

  boolean offers(Feature feature) {
    return offered.contains(feature);
  }

  /** Whether to use a feature here. Ask last, since a yes counts as a use. */
  boolean use(Feature feature, int percent) {
    boolean yes = chance(percent) && offers(feature);
    if (yes) {
      used.add(feature);
    }
    return yes;
  }

  boolean use(Feature feature) {
    return use(feature, 100);
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  <T> List<T> shuffled(List<T> items) {
    List<T> all = new ArrayList<>(items);
    Collections.shuffle(all, random);
    return all;
  }
}
