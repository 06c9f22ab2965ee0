package rds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Names as users type them: letter case does not matter, and an exact match wins. */
public final class Names {
  /** PostgreSQL keeps this much of a name, and drops the rest in silence. */
  private static final int CUT_BYTES = 63;

  private Names() {}

  /**
   * The candidate with this name, or else the one that PostgreSQL would take for the same.
   *
   * @throws Failure if none matches exactly and several differ from it only in case
   */
  public static <T> Optional<T> find(
      String name, Collection<T> candidates, Function<T, String> nameOf) {
    List<T> loose = new ArrayList<>();
    for (T candidate : candidates) {
      String other = nameOf.apply(candidate);
      if (other.equals(name)) {
        return Optional.of(candidate);
      }
      if (other.equalsIgnoreCase(name)) {
        loose.add(candidate);
      }
    }
    if (loose.isEmpty() && name.length() >= CUT_BYTES / 4) {
      candidates.stream()
          .filter(other -> isCut(nameOf.apply(other), name) || isCut(name, nameOf.apply(other)))
          .forEach(loose::add);
    }
    if (loose.size() > 1) {
      throw Failure.wrong(
          "\"%s\" could be %s. Write it in the exact letter case."
              .formatted(name, loose.stream().map(nameOf).collect(joining(" or "))));
    }
    return loose.stream().findFirst();
  }

  private static boolean isCut(String whole, String start) {
    if (whole.length() <= start.length()
        || !whole.regionMatches(true, 0, start, 0, start.length())) {
      return false;
    }
    int kept = start.getBytes(UTF_8).length;
    int next = Character.toString(whole.codePointAt(start.length())).getBytes(UTF_8).length;
    return kept <= CUT_BYTES && kept + next > CUT_BYTES;
  }

  /** The known name that takes the fewest edits to reach. */
  public static Optional<String> nearest(String name, Collection<String> known) {
    String typed = name.toLowerCase(Locale.ROOT);
    return known.stream()
        .min(Comparator.comparingInt(k -> edits(typed, k.toLowerCase(Locale.ROOT))));
  }

  /**
   * A sentence, with a leading space, that names the nearest known name; empty if none is known.
   */
  public static String hint(String name, Collection<String> known) {
    return nearest(name, known).map(near -> " The nearest is \"" + near + "\".").orElse("");
  }

  private static int edits(String a, String b) {
    int[] costs = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = costs[0];
      costs[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replace, 1 + Math.min(costs[j], costs[j - 1]));
      }
    }
    return costs[b.length()];
  }
}
