package rds.remote;

import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Where one feed's download lies on the requester's disk, so that the next run can go on with it.
 * Its file is named for the feed, the request, and the id that the source gave its response.
 */
public final class PartialDownload {
  /** Less than this is fetched again, which costs little and brings newer rows. */
  private static final long FEWEST_BYTES = 1 << 20;

  private static final Duration KEPT = Duration.ofDays(1);
  private static final String FOLDER = "downloads";

  private final Path scratch;
  private final String prefix;
  private final Optional<String> earlier;
  private boolean resumed;

  /**
   * Looks for a download to go on with, and deletes the feed's others.
   *
   * @param feed the same in each run of one task's steps
   * @param mayResume whether it is right to store rows that the source sent some time ago
   */
  public PartialDownload(Path scratch, long feed, byte[] request, BooleanSupplier mayResume) {
    this.scratch = scratch;
    this.prefix = "%x-%x-".formatted(feed, Hashing.xxh3_64().hashBytesToLong(request));
    sweep(scratch);
    Predicate<Path> usable =
        file ->
            file.getFileName().toString().startsWith(prefix)
                && file.toFile().length() >= FEWEST_BYTES
                && mayResume.getAsBoolean();
    this.earlier =
        prune(scratch, Long.toHexString(feed) + "-*", usable)
            .map(file -> file.getFileName().toString().substring(prefix.length()));
  }

  /** Deletes the downloads that no run has come back for. */
  public static void sweep(Path scratch) {
    long oldest = Instant.now().minus(KEPT).toEpochMilli();
    prune(scratch, "*", file -> file.toFile().lastModified() >= oldest);
  }

  /** Whether this run has gone on with the download of an earlier one. */
  public boolean isResumed() {
    return resumed;
  }

  void markResumed() {
    resumed = true;
  }

  /** The id of the response to go on with. */
  Optional<String> earlier() {
    return earlier;
  }

  Path file(String id) {
    return scratch.resolve(FOLDER).resolve(prefix + id);
  }

  void delete(String id) {
    // One that cannot be deleted just now is swept later.
    var unused = file(id).toFile().delete();
  }

  /** Deletes the matching files that are not to stay, and gives one that is. */
  private static Optional<Path> prune(Path scratch, String glob, Predicate<Path> stays) {
    Optional<Path> found = Optional.empty();
    Path folder = scratch.resolve(FOLDER);
    if (Files.isDirectory(folder)) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, glob)) {
        for (Path file : files) {
          if (stays.test(file)) {
            found = Optional.of(file);
          } else {
            Files.deleteIfExists(file);
          }
        }
      } catch (IOException e) {
        // With no earlier download, a run only takes longer.
      }
    }
    return found;
  }
}
