package rds.engine.sqlite;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import rds.capture.Fingerprints;
import rds.database.Session;

/** The state of the whole file, where it holds all that was committed and has been left alone. */
final class SqliteFingerprint {
  /** A file system's clock is coarse, so a write soon after another may leave the same time. */
  private static final Duration SETTLED = Duration.ofSeconds(2);

  private static final String PLAIN_TABLE =
      """
      SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage > 0
      AND '"' || replace(name, '"', '""') || '"' = ?
      """;

  private SqliteFingerprint() {}

  static Optional<String> of(Session session, Fingerprints.Rows rows) {
    String path = SqliteFile.of(session).path();
    if (rows.filtered()
        || path.isEmpty()
        || !session.anyRow(PLAIN_TABLE, rows.table())
        || new File(path + "-wal").length() > 0) {
      return Optional.empty();
    }
    try {
      // Unlike the time of modification, ctime cannot be put back by a restore.
      Map<String, Object> state = Files.readAttributes(Path.of(path), "unix:dev,ino,size,ctime");
      return state.get("ctime") instanceof FileTime changed
              && changed.toInstant().isBefore(Instant.now().minus(SETTLED))
          ? Optional.of(new TreeMap<>(state).toString())
          : Optional.empty();
    } catch (IOException | UnsupportedOperationException notUnix) {
      return Optional.empty();
    }
  }
}
