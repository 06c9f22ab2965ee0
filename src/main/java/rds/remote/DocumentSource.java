package rds.remote;

import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rds.Progress;

/** Where a run gets its documents: from the web, or from a caller that brings them. */
public interface DocumentSource {
  /** The URL that a task means. */
  URI resolve(String url);

  Download get(URI url, Map<String, String> headers, Progress progress);

  Download post(URI url, Map<String, String> headers, byte[] body, Progress progress);

  /**
   * As {@link #post}, for an answer that may be long. Where it can, the download goes on after a
   * cut: within this run and, given a {@code partial}, in the next.
   */
  default Download postForRows(
      URI url,
      Map<String, String> headers,
      byte[] body,
      @Nullable PartialDownload partial,
      Progress progress) {
    return post(url, headers, body, progress);
  }
}
