package rds.journal;

import org.jspecify.annotations.Nullable;

/**
 * Whose a run was, and where it wrote.
 *
 * @param task the stored task's name, or the file's path
 * @param database its name at the site; null if a URL was given in its place
 * @param address its URL, without anything secret
 * @param sealedUrl the URL that was given in place of a name, encrypted
 * @param replay whether the run only repeated others, or undid such a run, and so is itself never
 *     repeated
 */
public record RunOrigin(
    String task,
    @Nullable String database,
    String address,
    @Nullable String sealedUrl,
    boolean replay) {

  public boolean sameDatabase(RunOrigin other) {
    return address.equals(other.address)
        || (database != null && database.equalsIgnoreCase(other.database));
  }
}
