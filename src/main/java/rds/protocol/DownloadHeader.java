package rds.protocol;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Names a place in a response that its site keeps, so that a download can go on after a cut. A
 * request says where it wants to go on, and a response where its body starts.
 *
 * @param offset how many bytes of the body come before that place
 * @param checksum of those bytes, from a requester that has read them back from its disk
 */
public record DownloadHeader(String id, long offset, @Nullable Long checksum) {
  public static final String NAME = "RDS-Download";

  /** The value that asks for a new response to be kept. */
  public static final String KEEP = "keep";

  /** A kept body is one zstd stream with no {@code Content-Encoding}, which proxies leave alone. */
  public static final String CONTENT_TYPE = "application/zstd";

  private static final Pattern FORM =
      Pattern.compile("([0-9a-f]{32}) (\\d{1,18})(?: (\\d{1,10}))?");

  public DownloadHeader(String id, long offset) {
    this(id, offset, null);
  }

  public static Optional<DownloadHeader> parse(@Nullable String value) {
    return Optional.ofNullable(value)
        .map(FORM::matcher)
        .filter(Matcher::matches)
        .map(
            parts ->
                new DownloadHeader(
                    parts.group(1),
                    Long.parseLong(parts.group(2)),
                    parts.group(3) == null ? null : Long.valueOf(parts.group(3))));
  }

  public static long checksumOf(InputStream bytes) throws IOException {
    CheckedInputStream checked = new CheckedInputStream(bytes, new CRC32C());
    checked.transferTo(OutputStream.nullOutputStream());
    return checked.getChecksum().getValue();
  }

  public String value() {
    return id + " " + offset + (checksum == null ? "" : " " + checksum);
  }
}
