package rds.respond;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Threads;
import rds.remote.GrowingFile;

/**
 * Takes bytes as fast as the database gives them, so that a slow caller never keeps a snapshot or a
 * lock open. They go to a file, and beyond what a socket holds another thread sends them.
 */
final class BufferedSender extends OutputStream {
  /** Writing this much waits for no caller. */
  private static final int DIRECT = 1 << 14;

  private final OutputStream out;
  private final GrowingFile file;

  /** Whether the file is to be filled even if the caller has gone, since it may come back. */
  private final boolean kept;

  private @Nullable CompletableFuture<Boolean> sender;

  /** Once bytes are missing no more may follow, and the caller finds its stream cut. */
  private boolean failed;

  BufferedSender(OutputStream out, Path scratch) {
    this.out = out;
    this.file = GrowingFile.in(scratch);
    this.kept = false;
  }

  /** Fills a file that outlives this. */
  BufferedSender(OutputStream out, GrowingFile kept) {
    this.out = out;
    this.file = kept;
    this.kept = true;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    if (failed) {
      return;
    }
    long before = file.size();
    try {
      SpoolGuard.checkSize(before + length);
      file.write(ByteBuffer.wrap(bytes, from, length));
    } catch (Failure e) {
      failed = true;
      throw e;
    }
    if (before + length <= DIRECT) {
      out.write(bytes, from, length);
    } else if (sender == null) {
      sender = Threads.start("rds-send", () -> send(before));
    } else if (sender.isDone() && !kept) {
      failed = true;
      await();
    }
  }

  /** The other thread flushes whenever it has caught up. */
  @Override
  public void flush() throws IOException {
    if (sender == null) {
      out.flush();
    }
  }

  /** Returns when all has been sent. */
  @Override
  public void close() throws IOException {
    try (out) {
      file.finish();
      await();
    } finally {
      if (!kept) {
        file.close();
      }
    }
  }

  private void await() throws IOException {
    try {
      if (sender != null) {
        Threads.join(sender);
      }
    } catch (UncheckedIOException e) {
      throw new IOException(e.getCause());
    }
  }

  private boolean send(long from) {
    try {
      file.sendTo(out, from);
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
