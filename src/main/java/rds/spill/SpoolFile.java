package rds.spill;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import rds.Failure;

/**
 * A temporary file that spools share, so that a thousand tables need not keep a thousand files
 * open. It is made when one of them first needs it, and is gone when the last has closed.
 */
public final class SpoolFile {
  private static final String PREFIX = "rds-";

  private final Path folder;
  private volatile @Nullable FileChannel channel;
  private long size;
  private int users;

  public SpoolFile(Path folder) {
    this.folder = folder;
  }

  synchronized void join() {
    users++;
  }

  synchronized void leave() {
    FileChannel open = channel;
    if (--users == 0 && open != null) {
      channel = null;
      size = 0;
      try {
        open.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Writes the bytes, and says where they start. */
  synchronized long append(ByteBuffer bytes) {
    try {
      FileChannel open = channel != null ? channel : open(folder);
      channel = open;
      long start = size;
      while (bytes.hasRemaining()) {
        size += open.write(bytes, size);
      }
      return start;
    } catch (IOException e) {
      throw unwritable(folder, e);
    }
  }

  /** Reads some bytes, and counts them. */
  int read(ByteBuffer into, long position) {
    FileChannel open = channel;
    try {
      if (open == null) {
        throw new ClosedChannelException();
      }
      return open.read(into, position);
    } catch (IOException e) {
      throw Failure.failed("Cannot read a temporary file in %s: %s".formatted(folder, e), e);
    }
  }

  /** A new file that leaves nothing behind. */
  public static FileChannel open(Path folder) throws IOException {
    return FileChannel.open(
        // Files.createTempFile would first start a secure generator, which slows a command.
        Files.createDirectories(folder).resolve(PREFIX + Long.toHexString(new Random().nextLong())),
        StandardOpenOption.CREATE_NEW,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  /** Deletes the empty files of processes that were killed in the moment when those had a name. */
  public static void sweep(Path folder) throws IOException {
    try (DirectoryStream<Path> named = Files.newDirectoryStream(folder, PREFIX + "*")) {
      for (Path file : named) {
        Files.deleteIfExists(file);
      }
    }
  }

  public static Failure unwritable(Path folder, IOException e) {
    return Failure.failed(
        "Cannot write a temporary file in %s: %s. Free some disk space there."
            .formatted(folder, e.getMessage()),
        e);
  }
}
