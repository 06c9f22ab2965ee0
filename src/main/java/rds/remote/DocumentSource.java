package rds.remote;

import java.net.URI;
import java.util.Map;
import rds.Progress;

/** Where a run gets its documents: from the web, or from a caller that brings them. */
public interface DocumentSource {
  /** The URL that a task means. */
  URI resolve(String url);

  Download get(URI url, Map<String, String> headers, Progress progress);

  Download post(URI url, Map<String, String> headers, byte[] body, Progress progress);
}
