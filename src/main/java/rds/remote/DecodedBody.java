package rds.remote;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import rds.Failure;
import rds.Limit;

/**
 * A body without its compression. The first bytes tell which, since a gzip file comes with no
 * header that says so, and may be compressed once more on the way.
 */
final class DecodedBody extends BlockInput {
  private static final byte[] GZIP = {0x1f, (byte) 0x8b};
  private static final byte[] ZSTD = {0x28, (byte) 0xb5};

  private final URI source;
  private final long limit = Limit.STREAM_BYTES.value();
  private InputStream in;
  private boolean started;
  private long total;

  DecodedBody(InputStream raw, URI source) {
    this.in = raw;
    this.source = source;
  }

  @Override
  public int read(byte[] into, int offset, int length) {
    try {
      if (!started) {
        started = true;
        if (unwrap()) {
          unwrap();
        }
      }
      int count = in.read(into, offset, length);
      total += Math.max(count, 0);
      if (total > limit) {
        throw Failure.failed(source + " is larger than " + Limit.STREAM_BYTES.describe());
      }
      return count;
    } catch (IOException e) {
      throw Failure.failed(
          "The data from %s is damaged or cut short (%s).".formatted(source, e.getMessage()), e);
    }
  }

  private boolean unwrap() throws IOException {
    byte[] magic = in.readNBytes(2);
    boolean gzip = Arrays.equals(magic, GZIP);
    PushbackInputStream whole =
        new PushbackInputStream(in, 2) {
          /** Java 17 looks for a gzip file's next member only if more is said to be there. */
          @Override
          public int available() {
            return gzip ? 1 : 0;
          }
        };
    whole.unread(magic);
    in = whole;
    if (gzip) {
      in = new GZIPInputStream(whole, 1 << 16);
    } else if (Arrays.equals(magic, ZSTD)) {
      in = new ZstdInputStreamNoFinalizer(whole);
    }
    return in != whole;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
