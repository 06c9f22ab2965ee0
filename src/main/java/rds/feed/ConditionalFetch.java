package rds.feed;

import static java.util.Objects.requireNonNullElse;

import com.dynatrace.hash4j.hashing.Hashing;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rds.protocol.TaskDescription;
import rds.remote.CachedBody;
import rds.remote.Download;
import rds.remote.HttpCalls;

/**
 * Makes a feed's first request, with the {@code ETag} or date of the last body. An unchanged feed
 * is merged again from its copy, which repairs local edits.
 */
public final class ConditionalFetch {
  /** A copy that no run has used for this long belongs to a task that is gone. */
  private static final Duration UNUSED = Duration.ofDays(35);

  private final Path folder;
  private final HttpCalls http;
  private @Nullable CachedBody copy;
  private @Nullable Download fresh;

  public ConditionalFetch(Path folder, HttpCalls http) {
    this.folder = folder;
    this.http = http;
  }

  public Download fetch(String written) {
    URI url = http.resolve(written);
    copy =
        new CachedBody(
            folder.resolve(
                HexFormat.of()
                    .formatHex(
                        Hashing.xxh3_128().hashCharsTo128Bits(url.toString()).toByteArray())));
    Download known = copy.open().map(http::add).orElse(null);
    fresh = get(url, known == null ? Map.of() : CachedBody.conditions(known));
    if (fresh.status() == 304 && known != null) {
      if (fresh.uri().equals(known.uri())) {
        fresh = null;
        return known;
      }
      // A redirect now leads elsewhere, where the conditions mean nothing.
      fresh = get(url, Map.of());
    }
    return fresh;
  }

  /** Keeps the body for the next run. */
  void keep() throws IOException {
    if (copy == null) {
      return;
    }
    long now = System.currentTimeMillis();
    if (fresh == null) {
      Files.setLastModifiedTime(copy.file(), FileTime.fromMillis(now));
    } else {
      copy.keep(fresh);
    }
    for (File other : requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
      if (other.lastModified() < now - UNUSED.toMillis()) {
        Files.deleteIfExists(other.toPath());
      }
    }
  }

  private Download get(URI url, Map<String, String> conditions) {
    Map<String, String> headers = new HashMap<>(conditions);
    headers.put(TaskDescription.HEADER, "1");
    return http.get(url, headers);
  }
}
