package rds.protocol;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.codehaus.stax2.XMLStreamReader2;
import org.jspecify.annotations.Nullable;
import rds.Limit;

/**
 * Cuts off a parser's input when one token goes on for too long. The parser hands text over in
 * pieces, but would gather a whole name, tag or comment in memory.
 */
final class TokenGuard extends FilterInputStream {
  static final class TooLong extends IOException {
    private static final long serialVersionUID = 1;
  }

  private final long limit = Limit.TAG_BYTES.value();
  private @Nullable XMLStreamReader2 parser;
  private long token;
  private long bytes;

  TokenGuard(InputStream in) {
    super(in);
  }

  void watch(XMLStreamReader2 parser) {
    this.parser = parser;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    long now = parser == null ? 0 : parser.getLocationInfo().getStartingCharOffset();
    bytes = now == token ? bytes : 0;
    token = now;
    if (bytes > limit) {
      throw new TooLong();
    }
    int count = in.read(into, offset, length);
    bytes += count;
    return count;
  }
}
