package rds.merge.base;

import java.util.Optional;
import java.util.stream.Stream;

/** One of the two databases of a two-way step. */
public enum Side {
  LOCAL,
  SOURCE;

  public static Optional<Side> named(String word) {
    return Stream.of(values()).filter(side -> side.name().equalsIgnoreCase(word)).findFirst();
  }
}
