package rds.database;

/** The databases that a site syncs. */
public interface Databases {
  /** The database of this name, which the caller does not close; a Failure if there is none. */
  Database named(String name);

  /** The database that a step's {@code From} names. */
  default Database source(String name) {
    return named(name);
  }
}
