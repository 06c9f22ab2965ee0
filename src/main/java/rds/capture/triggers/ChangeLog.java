package rds.capture.triggers;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rds.Versions;
import rds.capture.ChangedKeys;

/**
 * One table's change log. Triggers add the keys of changed rows, unsealed. Ids cannot order them,
 * since a transaction may commit late, so RDS seals whatever has committed into a numbered batch.
 *
 * @param name the log's own table
 * @param quoted the tracked table, as it stands in a statement
 * @param setUp the version of its triggers, and what they and the table were when it began
 */
public record ChangeLog(String name, String table, String quoted, List<String> key, String setUp) {
  /** The batch of a new entry. As the greatest, it lies after every position. */
  public static final long UNSEALED = Long.MAX_VALUE;

  /** The version of the triggers that this release makes. */
  static final int VERSION = 2;

  /** Starts their set-up. That of version 1 has no such mark. */
  static final String VERSION_MARK = "v" + VERSION + " ";

  /** The log's name for a column of the key. */
  public static String column(int index) {
    return ChangedKeys.column(index);
  }

  int version() {
    Matcher mark = Pattern.compile("v(\\d{1,9}) ").matcher(setUp);
    int version = mark.lookingAt() ? Integer.parseInt(mark.group(1)) : 1;
    Versions.check("The tracking of " + table, version, VERSION);
    return version;
  }

  /** Whether an earlier release made its triggers. */
  boolean isOutdated() {
    return version() < VERSION;
  }
}
