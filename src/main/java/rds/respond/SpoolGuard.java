package rds.respond;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.LongSupplier;
import rds.Failure;
import rds.Limit;
import rds.protocol.XmlOutput;

/** Bounds rows that go to the disk first, and shows their caller now and then that work goes on. */
final class SpoolGuard {
  private static final long KEEP_ALIVE_NANOS =
      Duration.ofSeconds(XmlOutput.KEEP_ALIVE_SECONDS).toNanos();

  private final Runnable keepAlive;
  private long rows;
  private long lastSign = System.nanoTime();

  SpoolGuard(Runnable keepAlive) {
    this.keepAlive = keepAlive;
  }

  static void checkSize(long bytes) {
    if (bytes > Limit.SNAPSHOT_BYTES.value()) {
      throw Failure.failed(
          "The task's rows take more disk than " + Limit.SNAPSHOT_BYTES.describe());
    }
  }

  /** How many bytes may be kept for callers who may never come back, if these are kept now. */
  static long room(Path scratch, long kept) {
    // Small snapshots make no folder.
    long free = Files.exists(scratch) ? scratch.toFile().getUsableSpace() : Long.MAX_VALUE - kept;
    return Math.min(Limit.SNAPSHOT_BYTES.value(), (kept + free) / 2);
  }

  /** Called after each row. */
  void added(LongSupplier bytes) {
    if (++rows % 1024 != 0) {
      return;
    }
    checkSize(bytes.getAsLong());
    if (System.nanoTime() - lastSign > KEEP_ALIVE_NANOS) {
      lastSign = System.nanoTime();
      keepAlive.run();
    }
  }
}
