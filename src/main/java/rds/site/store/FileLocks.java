package rds.site.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/**
 * The locks of one machine. Each is one byte of one empty file, which stays open: closing any
 * handle on a file frees its locks.
 */
public final class FileLocks implements Locks {
  private final FileChannel file;

  public FileLocks(Path path) throws IOException {
    file = FileChannel.open(Home.privateFile(path), StandardOpenOption.WRITE);
  }

  @Override
  public Optional<Held> attempt(long number) {
    try {
      return Optional.ofNullable(file.tryLock(number, 1, false)).map(lock -> () -> free(lock));
    } catch (OverlappingFileLockException heldByThisProcess) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void free(FileLock lock) {
    try {
      if (lock.isValid()) {
        lock.release();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
