package rds.spill;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import rds.value.Row;

/**
 * Rows in a temporary file: written once, then read any number of times, by any number of threads.
 * The file has no name on POSIX systems, so even a killed process leaves nothing behind.
 */
public final class Spool implements AutoCloseable {
  private static final int BUFFER = 1 << 16;
  private static final int SMALL = 1 << 10;

  private final SpoolFile file;

  /** For each position at which the rows go on elsewhere in the file, by how much they are off. */
  private final NavigableMap<Long, Long> offsets = new TreeMap<>();

  private ByteBuffer pending = ByteBuffer.allocate(SMALL);
  private boolean closed;
  private long written;

  public Spool(Path folder) {
    this(new SpoolFile(folder));
  }

  public Spool(SpoolFile file) {
    this.file = file;
    file.join();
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

  /** Frees the memory of a spool that has all its rows, and is one of many. */
  public void shrink() {
    if (pending.capacity() > SMALL) {
      flush();
      pending = ByteBuffer.allocate(SMALL);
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
  public synchronized void close() {
    if (!closed) {
      closed = true;
      file.leave();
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
    int length = pending.position();
    long offset = file.append(pending.flip()) - written;
    if (offsets.isEmpty() || offsets.lastEntry().getValue() != offset) {
      offsets.put(written, offset);
    }
    written += length;
    pending = pending.capacity() > 2 * BUFFER ? ByteBuffer.allocate(BUFFER) : pending.clear();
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
      while (buffer.hasRemaining() && fetched < written) {
        long end = requireNonNullElse(offsets.higherKey(fetched), written);
        buffer.limit((int) Math.min(buffer.capacity(), buffer.position() + end - fetched));
        fetched +=
            file.read(buffer, fetched + requireNonNull(offsets.floorEntry(fetched)).getValue());
        buffer.limit(buffer.capacity());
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
