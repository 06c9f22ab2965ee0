package rds.engine.sqlite;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.JdbcSession;

/** The file that a SQLite session has open, which a restore may replace under it. */
record SqliteFile(String path, @Nullable Object identity) {
  static SqliteFile of(JdbcSession session) {
    String path = session.query("PRAGMA database_list", (r, n) -> r.getString(3)).get(0);
    return new SqliteFile(path, identity(requireNonNull(path)));
  }

  void checkNotReplaced() {
    if (!Objects.equals(identity, identity(path))) {
      throw Failure.passing(
          path + " was replaced or removed while it was in use, so nothing was written. Try again.",
          null);
    }
  }

  /** Null if there is no such file, as for a database in memory. */
  private static @Nullable Object identity(String path) {
    try {
      return Files.readAttributes(Path.of(path), BasicFileAttributes.class).fileKey();
    } catch (IOException e) {
      return null;
    }
  }
}
