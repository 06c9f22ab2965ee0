package rds.spill;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.value.Row;

/**
 * Rows in a temporary file: written once, then read any number of times, by any number of threads.
 * The file has no name on POSIX systems, so even a killed process leaves nothing behind.
 */
public final class Spool implements AutoCloseable {
  private static final int BUFFER = 1 << 16;
  private static final String PREFIX = "rds-";

  private final Path folder;
  private ByteBuffer pending = ByteBuffer.allocate(1 << 10);
  private @Nullable FileChannel file;
  private long written;

  public Spool(Path folder) {
    this.folder = folder;
  }

  public void add(Row row) {
    int length = row.packedLength();
    if (pending.remaining() < Integer.BYTES + length) {
      makeRoom(Integer.BYTES + length);
    }
    pending.putInt(length).put(row.bytes(), 0, length);
    if (length > BUFFER) {
      flush();
    }
  }

  /** The position just past the last row. */
  public long size() {
    return written + pending.position();
  }

  /** Reads from a position that {@link #size} or a cursor gave. */
  public Cursor from(long position) {
    return new Cursor(position);
  }

  public void forEach(Consumer<Row> consumer) {
    forEach(0, size(), consumer);
  }

  /** Reads between two positions that {@link #size} gave. */
  public void forEach(long start, long end, Consumer<Row> consumer) {
    Row row = new Row();
    for (Cursor cursor = from(start); cursor.position() < end; consumer.accept(row)) {
      cursor.next(row);
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void makeRoom(int needed) {
    if (pending.capacity() >= BUFFER) {
      flush();
    }
    if (pending.remaining() < needed) {
      pending =
          ByteBuffer.allocate(Math.max(2 * pending.capacity(), pending.position() + needed))
              .put(pending.flip());
    }
  }

  private void flush() {
    try {
      if (file == null) {
        file = open(folder);
      }
      for (pending.flip(); pending.hasRemaining(); ) {
        written += file.write(pending);
      }
      pending = pending.capacity() > 2 * BUFFER ? ByteBuffer.allocate(BUFFER) : pending.clear();
    } catch (IOException e) {
      throw unwritable(folder, e);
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

  /** One pass over the rows. */
  public final class Cursor {
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private long fetched;

    private Cursor(long position) {
      fetched = position;
    }

    /** Where the next row starts. */
    public long position() {
      return fetched - buffer.remaining();
    }

    public boolean hasNext() {
      return position() < size();
    }

    public void next(Row row) {
      int length = need(Integer.BYTES).getInt();
      row.unpack(need(length), length);
    }

    public void skip() {
      int length = need(Integer.BYTES).getInt();
      need(length).position(buffer.position() + length);
    }

    private ByteBuffer need(int bytes) {
      if (buffer.remaining() >= bytes) {
        return buffer;
      }
      int capacity = Math.max(bytes, (int) Math.min(BUFFER, size() - position()));
      buffer =
          buffer.capacity() < capacity
              ? ByteBuffer.allocate(capacity).put(buffer)
              : buffer.compact();
      try {
        while (buffer.hasRemaining() && fetched < written) {
          fetched += requireNonNull(file).read(buffer, fetched);
        }
      } catch (IOException e) {
        throw Failure.failed("Cannot read a temporary file in %s: %s".formatted(folder, e), e);
      }
      if (buffer.hasRemaining()) {
        int tail = (int) Math.min(buffer.remaining(), size() - fetched);
        buffer.put(pending.array(), (int) (fetched - written), tail);
        fetched += tail;
      }
      return buffer.flip();
    }
  }
}
