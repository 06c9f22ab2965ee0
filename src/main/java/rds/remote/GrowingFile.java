package rds.remote;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Limit;
import rds.spill.SpoolFile;

/**
 * A file that one thread fills while others read it, each from the start. Its first bytes stay in
 * memory, so a short answer never touches the disk.
 */
public final class GrowingFile implements AutoCloseable {
  /** No bytes have come for longer than a reader would wait. The writer goes on. */
  public static final class Stalled extends RuntimeException {
    private static final long serialVersionUID = 1;

    Stalled() {
      super(null, null, false, false);
    }
  }

  /** The disk has refused the bytes, or the readers have closed the file. */
  static final class Unwritable extends Failure {
    private static final long serialVersionUID = 1;

    Unwritable(Path folder, IOException e) {
      super(
          Kind.FAILED,
          "Cannot keep the download in %s (%s). Free some disk space there."
              .formatted(folder, e.getMessage()),
          e);
    }
  }

  private static final int HELD = 1 << 14;

  private byte[] held = new byte[0];

  /** The folder for a nameless file, or else the file's own name. */
  private final Path place;

  private final boolean named;
  private @Nullable FileChannel file;
  private long size;
  private boolean whole;
  private boolean closed;
  private @Nullable Failure failure;

  private GrowingFile(Path place, boolean named) {
    this.named = named;
    this.place = place;
  }

  public static GrowingFile in(Path folder) {
    return new GrowingFile(folder, false);
  }

  /** One that stays on the disk when it is closed. */
  static GrowingFile named(Path file) {
    return new GrowingFile(file, true);
  }

  /** Takes what a named file holds already as its first bytes. */
  synchronized void takeExisting() throws IOException {
    file = FileChannel.open(place, StandardOpenOption.WRITE, StandardOpenOption.READ);
    size = file.position(file.size()).position();
  }

  static GrowingFile of(Path saved) throws IOException {
    GrowingFile whole = named(saved);
    whole.file = FileChannel.open(saved);
    whole.grow(whole.file.size());
    whole.finish();
    return whole;
  }

  /** Adds all of a stream. Only a fault in reading it is an {@link IOException}. */
  void append(InputStream in, URI source) throws IOException {
    byte[] buffer = new byte[1 << 16];
    long limit = Limit.STREAM_BYTES.value();
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      if (size() + count > limit) {
        throw Failure.failed(source + " is larger than " + Limit.STREAM_BYTES.describe());
      }
      write(ByteBuffer.wrap(buffer, 0, count));
    }
  }

  public void write(ByteBuffer bytes) {
    hold(bytes);
    try {
      while (bytes.hasRemaining()) {
        grow(file().write(bytes));
      }
    } catch (IOException e) {
      throw new Unwritable(place, e);
    }
  }

  /** Takes the bytes into memory, if there is no file yet and they fit. */
  private synchronized void hold(ByteBuffer bytes) {
    if (file == null && size + bytes.remaining() <= HELD) {
      int count = bytes.remaining();
      held = Arrays.copyOf(held, held.length + count);
      bytes.get(held, held.length - count, count);
      grow(count);
    }
  }

  private synchronized byte[] held() {
    return held;
  }

  private synchronized FileChannel file() throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    } else if (file == null) {
      file = named ? create(place) : SpoolFile.open(place);
      for (ByteBuffer first = ByteBuffer.wrap(held); first.hasRemaining(); ) {
        file.write(first);
      }
    }
    return file;
  }

  private static FileChannel create(Path file) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    return FileChannel.open(
        file, StandardOpenOption.CREATE_NEW, StandardOpenOption.READ, StandardOpenOption.WRITE);
  }

  private synchronized void grow(long bytes) {
    size += bytes;
    notifyAll();
  }

  public synchronized void finish() {
    whole = true;
    notifyAll();
  }

  /** Makes readers throw when they reach the end, unless the file is whole or has failed. */
  synchronized void fail(Failure reason) {
    if (!whole && failure == null) {
      failure = reason;
      notifyAll();
    }
  }

  public synchronized long size() {
    return size;
  }

  /** Waits for the byte at this position; false if the file is whole without it. */
  synchronized boolean await(long position, long timeoutNanos) {
    long start = System.nanoTime();
    while (size <= position && !whole) {
      if (failure != null) {
        throw new Failure(failure.kind(), failure.getMessage(), failure);
      }
      long left = timeoutNanos - (System.nanoTime() - start);
      if (left <= 0) {
        throw new Stalled();
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw Failure.failed("The download was interrupted.", e);
      }
    }
    return position < size;
  }

  /** Copies from this position until the file is whole, and flushes whenever it has caught up. */
  public void sendTo(OutputStream out, long from) throws IOException {
    InputStream in = tail(from, Long.MAX_VALUE, Long.MAX_VALUE);
    byte[] buffer = new byte[1 << 16];
    for (int length; (length = in.read(buffer)) >= 0; ) {
      out.write(buffer, 0, length);
      if (length < buffer.length) {
        out.flush();
      }
    }
  }

  public InputStream tail(long from, long to, long timeoutNanos) {
    return new BlockInput() {
      private long position = from;

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        if (position == to || !await(position, timeoutNanos)) {
          return -1;
        }
        int count = (int) Math.min(length, Math.min(to, size()) - position);
        byte[] first = held();
        if (position < first.length) {
          count = Math.min(count, first.length - (int) position);
          System.arraycopy(first, (int) position, into, offset, count);
        } else {
          count = file().read(ByteBuffer.wrap(into, offset, count), position);
        }
        position += Math.max(count, 0);
        return count;
      }
    };
  }

  @Override
  public synchronized void close() {
    closed = true;
    fail(Failure.failed("The download was closed."));
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
