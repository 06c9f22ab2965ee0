package rds.respond;

import java.io.IOException;
import java.io.InputStream;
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
 * lock open. Beyond what a socket holds they go to a file, which another thread sends.
 */
final class BufferedSender extends OutputStream {
  /** Writing this much waits for no caller. */
  private static final int DIRECT = 1 << 14;

  private final OutputStream out;
  private final GrowingFile file;
  private @Nullable CompletableFuture<Boolean> sender;
  private long written;

  /** Once bytes are missing no more may follow, and the caller finds its stream cut. */
  private boolean failed;

  BufferedSender(OutputStream out, Path scratch) {
    this.out = out;
    this.file = GrowingFile.in(scratch);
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
    written += length;
    if (written <= DIRECT) {
      out.write(bytes, from, length);
      return;
    }
    if (sender == null) {
      sender = Threads.start("rds-send", this::send);
    } else if (sender.isDone()) {
      failed = true;
      await();
    }
    try {
      SpoolGuard.checkSize(written);
      file.write(ByteBuffer.wrap(bytes, from, length));
    } catch (Failure e) {
      failed = true;
      throw e;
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
    try (out;
        file) {
      file.finish();
      await();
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

  private boolean send() {
    try (InputStream in = file.tail(0, Long.MAX_VALUE, Long.MAX_VALUE)) {
      byte[] buffer = new byte[1 << 16];
      for (int length; (length = in.read(buffer)) >= 0; ) {
        out.write(buffer, 0, length);
        if (length < buffer.length) {
          out.flush();
        }
      }
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
