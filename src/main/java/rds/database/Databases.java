package rds.database;

import rds.Failure;

/** The databases that a site syncs. */
public interface Databases {
  /** The database of this name, which the caller does not close; a Failure if there is none. */
  Database named(String name);

  /** The key of {@code Mask}'s hashes: at least 32 random bytes, and always the same. */
  default byte[] secret() {
    throw Failure.wrong(
        "<Mask> needs a secret for its hashes, and this program has none. Override Databases.secret().");
  }

  /** The database that a step's {@code From} names. */
  default Database source(String name) {
    return named(name);
  }
}
