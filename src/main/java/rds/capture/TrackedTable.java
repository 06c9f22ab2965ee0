package rds.capture;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/**
 * A table whose changes are logged, as it is just now.
 *
 * @param quoted its name as it stands in a statement
 * @param key the columns that are logged; with none, the log only tells that something changed
 * @param storage differs once rows may have changed with no entry, as by a restore
 * @param expressions SQL that the database adds to each reading of the table: the policies that
 *     apply to this login, and columns that are computed when read
 */
public record TrackedTable(
    String name, String quoted, List<String> key, String storage, List<String> expressions) {
  private static final Pattern STORED_NAME = Pattern.compile("(?:\\\\[\\\\,]|[^,])+");

  /** A key's columns as one text. A name may itself hold a comma. */
  public static String stored(List<String> key) {
    return key.stream().map(name -> name.replaceAll("[\\\\,]", "\\\\$0")).collect(joining(","));
  }

  public static List<String> keyOf(String stored) {
    return STORED_NAME
        .matcher(stored)
        .results()
        .map(name -> name.group().replaceAll("\\\\([\\\\,])", "$1"))
        .toList();
  }
}
