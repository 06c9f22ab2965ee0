package rds.capture;

/**
 * Why a step's changes cannot be followed.
 *
 * @param why what a caller is told, which names nothing in the database
 * @param detail what only the site's admin is told, in whole sentences
 */
public record Obstacle(String why, String detail) implements TableState {
  public static Obstacle untracked(String table) {
    return new Obstacle(
        "a table in <Track> has no change log. Its admin can run: rds track TABLE.",
        "That table is %s, unless the login may not see rds_tracked.".formatted(table));
  }

  public static Obstacle unwritable(String detail) {
    return new Obstacle(
        "the change log cannot be written, as on a standby or with a read-only login. <ChangedAt> works there.",
        detail);
  }

  /** Something in the query, or in a policy or computed column of its tables. */
  public static Obstacle inQuery(String what, String found) {
    return new Obstacle("the query " + what + ".", "RDS found: " + found + ".");
  }

  public static Obstacle unrepeatable(String found) {
    return inQuery("uses the time, or a function or clause that RDS cannot see through", found);
  }

  /** For the site's admin. */
  public String explanation() {
    return ("Runs compare all rows, because " + why + " " + detail).strip();
  }
}
