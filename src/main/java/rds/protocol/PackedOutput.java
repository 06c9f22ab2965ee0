package rds.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import rds.value.Row;

/** Gathers rows into the blocks of {@link PackedRows}. */
final class PackedOutput {
  private static final int BLOCK_BYTES = 1 << 16;

  private final OutputStream out;
  private byte[] block = new byte[0];
  private int used;
  private int rows;

  PackedOutput(OutputStream out) {
    this.out = out;
  }

  /** Adds the row's first values. */
  void add(Row row, int width) throws IOException {
    int length = row.to(width - 1);
    if (length > BLOCK_BYTES - used) {
      endBlock();
    }
    if (length > BLOCK_BYTES) {
      write(1, row.bytes(), length);
      return;
    }
    if (block.length == 0) {
      block = new byte[BLOCK_BYTES];
    }
    System.arraycopy(row.bytes(), 0, block, used, length);
    used += length;
    rows++;
  }

  /** Must come before any more XML is written. */
  void endBlock() throws IOException {
    if (rows > 0) {
      int count = rows;
      int length = used;
      rows = 0;
      used = 0;
      write(count, block, length);
    }
  }

  private void write(int count, byte[] values, int length) throws IOException {
    out.write(("<" + PackedRows.BLOCK + " rows=\"" + count + "\"/>\0").getBytes(UTF_8));
    out.write(values, 0, length);
  }
}
