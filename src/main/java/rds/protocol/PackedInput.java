package rds.protocol;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import rds.Failure;
import rds.Limit;
import rds.value.Row;

/**
 * Takes a document of {@link PackedRows} apart. As a stream it gives the XML, and never reads on
 * into a block. Nothing in a block is trusted: a value's length is checked before it is used.
 */
final class PackedInput extends InputStream {
  /** The bytes are not as the format says. The message completes "It is damaged: ". */
  static final class Damaged extends IOException {
    private static final long serialVersionUID = 1;

    Damaged(String message) {
      super(message);
    }
  }

  private static final int BUFFER = 1 << 17;

  private final InputStream in;
  private final long valueLimit = Limit.VALUE_BYTES.value();
  private final byte[] buffer = new byte[BUFFER];
  private final ByteBuffer lengths = ByteBuffer.wrap(buffer).order(ByteOrder.LITTLE_ENDIAN);
  private int at;
  private int end;

  PackedInput(InputStream in) {
    this.in = in;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) == 1 ? Byte.toUnsignedInt(one[0]) : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (!fill(1)) {
      return -1;
    } else if (buffer[at] == 0) {
      throw new Damaged("packed rows stand where none were announced");
    }
    int count = 0;
    while (count < length && at < end && buffer[at] != 0) {
      into[offset + count++] = buffer[at++];
    }
    return count;
  }

  /** Moves from a block's element to its first value. */
  void beginBlock() throws IOException {
    need(1);
    if (buffer[at++] != 0) {
      throw new Damaged("no packed rows follow a <" + PackedRows.BLOCK + ">");
    }
  }

  /** Replaces the row with the block's next. */
  void next(Row row, int width) throws IOException {
    int stop = endOfRow(width);
    if (stop >= 0) {
      row.unpack(lengths.position(at), stop - at);
      at = stop;
      return;
    }
    row.clear();
    for (int i = 0; i < width; i++) {
      need(Integer.BYTES);
      int length = lengths.getInt(at);
      at += Integer.BYTES;
      if (length >= 0) {
        addValue(row, length);
      } else if (length == Row.NULL) {
        row.addNull();
      } else if (length == Row.ABSENT) {
        row.addAbsent();
      } else {
        throw new Damaged("a packed value has a negative length");
      }
    }
  }

  /** Where the next row ends, if all of it is in the buffer and its lengths are sound; else -1. */
  private int endOfRow(int width) {
    int stop = at;
    for (int i = 0; i < width; i++) {
      int left = end - stop - Integer.BYTES;
      if (left < 0) {
        return -1;
      }
      int length = lengths.getInt(stop);
      if (length < Row.ABSENT || length > left || length > valueLimit) {
        return -1;
      }
      stop += Integer.BYTES + Math.max(length, 0);
    }
    return stop;
  }

  private void addValue(Row row, int length) throws IOException {
    if (length > valueLimit) {
      throw Failure.failed("A value is longer than " + Limit.VALUE_BYTES.describe());
    } else if ((long) row.packedLength() + length > Math.max(2 * valueLimit, 1 << 24)) {
      throw Failure.failed("A row is longer than twice " + Limit.VALUE_BYTES.describe());
    } else if (length <= BUFFER) {
      need(length);
      row.add(buffer, at, at + length);
      at += length;
      return;
    }
    int start = row.reserve(length);
    int held = end - at;
    System.arraycopy(buffer, at, row.bytes(), start, held);
    at = end;
    if (in.readNBytes(row.bytes(), start + held, length - held) < length - held) {
      throw new EOFException();
    }
  }

  private void need(int bytes) throws IOException {
    if (end - at < bytes && !fill(bytes)) {
      throw new EOFException();
    }
  }

  /** False if the stream ends before the buffer holds this many bytes. */
  private boolean fill(int bytes) throws IOException {
    if (end - at < bytes) {
      System.arraycopy(buffer, at, buffer, 0, end - at);
      end -= at;
      at = 0;
    }
    while (end - at < bytes) {
      int count = in.read(buffer, end, BUFFER - end);
      if (count < 0) {
        return false;
      }
      end += count;
    }
    return true;
  }
}
