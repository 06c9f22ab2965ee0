package rds.protocol;

import java.io.IOException;
import java.io.OutputStream;

/** Gathers what the XML writer writes, and what is put beside it, in their order. */
final class OutputBuffer extends OutputStream {
  private final OutputStream out;
  private final byte[] held = new byte[1 << 13];
  private int used;

  OutputBuffer(OutputStream out) {
    this.out = out;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    if (length > held.length - used) {
      pass();
    }
    if (length > held.length) {
      out.write(bytes, from, length);
    } else {
      System.arraycopy(bytes, from, held, used, length);
      used += length;
    }
  }

  /**
   * Sends everything on its way. {@link #flush} does not, since the writer calls it for each value.
   */
  void send() throws IOException {
    pass();
    out.flush();
  }

  private void pass() throws IOException {
    out.write(held, 0, used);
    used = 0;
  }
}
