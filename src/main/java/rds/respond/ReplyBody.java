package rds.respond;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rds.protocol.Compression;
import rds.protocol.PackedRows;
import rds.protocol.TaskDescription;
import rds.protocol.XmlOutput;

/**
 * A response's body. It holds back its first bytes, so that a failure before them can still be an
 * HTTP status.
 */
final class ReplyBody extends OutputStream {
  private static final int HELD = 1 << 16;

  private final Reply reply;
  private final int status;
  private final Compression compression;
  private final boolean packed;
  private final byte[] held = new byte[HELD];
  private int used;
  private @Nullable OutputStream out;

  ReplyBody(Reply reply, int status, Compression compression, boolean packed) {
    this.packed = packed;
    this.reply = reply;
    this.status = status;
    this.compression = compression;
  }

  /** Answers with an {@code Error} document. */
  static void refuse(Reply reply, int status, String message) {
    try (ReplyBody body = new ReplyBody(reply, status, Compression.IDENTITY, false)) {
      body.document().error(message);
    } catch (IOException | UncheckedIOException e) {
      // Nobody is left to tell.
    }
  }

  /** Starts the one document that this holds. */
  XmlOutput document() throws IOException {
    return packed ? XmlOutput.packed(this) : new XmlOutput(this);
  }

  boolean started() {
    return out != null;
  }

  @Override
  public void write(int b) throws IOException {
    write(new byte[] {(byte) b}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    for (int at = from; at < from + length; ) {
      if (used == HELD) {
        send();
      }
      int count = Math.min(from + length - at, HELD - used);
      System.arraycopy(bytes, at, held, used, count);
      used += count;
      at += count;
    }
  }

  @Override
  public void flush() throws IOException {
    send().flush();
  }

  /** Returns once all that was flushed has been sent. */
  void finish() {
    try {
      close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Frees the compressor. What was never flushed is never sent. */
  @Override
  public void close() throws IOException {
    if (out != null) {
      out.close();
    }
  }

  private OutputStream send() throws IOException {
    if (out == null) {
      Map<String, String> headers = new LinkedHashMap<>();
      headers.put(
          "Content-Type", packed ? PackedRows.CONTENT_TYPE : "application/xml; charset=UTF-8");
      headers.put("Cache-Control", "no-store");
      headers.put("Vary", "Accept-Encoding, " + TaskDescription.HEADER);
      if (compression != Compression.IDENTITY) {
        headers.put("Content-Encoding", compression.token());
      }
      if (status == 503) {
        headers.put("Retry-After", "5");
      }
      out = compression.wrap(reply.open(status, headers));
    }
    out.write(held, 0, used);
    used = 0;
    return out;
  }
}
