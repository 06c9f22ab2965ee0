package rds.remote;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.jspecify.annotations.Nullable;

/**
 * A response whose head has come, and whose body is still to be read.
 *
 * @param uri where it came from, after redirects and without secrets
 * @param otherBytes what was sent and received beside its body, with redirects and retries
 */
record OpenResponse(URI uri, ClassicHttpResponse http, Runnable disconnect, long otherBytes) {
  @Nullable String header(String name) {
    Header header = http.getFirstHeader(name);
    return header == null ? null : header.getValue();
  }

  /** Reads the body to its end, and disconnects however that goes. */
  void appendTo(GrowingFile file) throws IOException {
    try {
      HttpEntity entity = http.getEntity();
      file.append(entity == null ? InputStream.nullInputStream() : entity.getContent(), uri);
    } finally {
      disconnect.run();
    }
  }
}
