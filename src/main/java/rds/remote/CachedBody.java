package rds.remote;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.client5.http.utils.DateUtils;
import org.jspecify.annotations.Nullable;

/**
 * The file that keeps a URL's last body, so that the server need only say that it has not changed.
 *
 * <p>It holds the body, then its address and headers, then the body's length and a mark. The mark
 * is written last, so a file that a crash has cut short is known, and passed over.
 */
public record CachedBody(Path file) {
  private static final List<String> HEADERS = List.of("ETag", "Last-Modified", "Content-Type");
  private static final long MARK = 0x5244_5320_636f_7079L;
  private static final int END = 2 * Long.BYTES;

  /** The headers that ask for a body only if it differs from this one. */
  public static Map<String, String> conditions(Download known) {
    String tag = known.header("ETag");
    String date = known.header("Last-Modified");
    if (tag != null) {
      return Map.of("If-None-Match", tag);
    }
    return date == null ? Map.of() : Map.of("If-Modified-Since", date);
  }

  public Optional<Download> open() {
    GrowingFile saved;
    try {
      saved = GrowingFile.of(file);
    } catch (IOException none) {
      return Optional.empty();
    }
    try {
      DataInputStream end = read(saved, Math.max(saved.size() - END, 0));
      long length = end.readLong();
      if (end.readLong() != MARK || length < 0) {
        throw new IOException("cut short");
      }
      DataInputStream head = read(saved, length);
      URI uri = URI.create(head.readUTF());
      Map<String, String> headers = new HashMap<>();
      for (String name : HEADERS) {
        headers.put(name, head.readUTF());
      }
      headers.values().removeIf(String::isEmpty);
      return Optional.of(
          Download.stored(uri, headers, new Download.Body(saved, 0, length), saved::close));
    } catch (IOException | IllegalArgumentException damaged) {
      saved.close();
      return Optional.empty();
    }
  }

  /** Replaces the copy, or drops it if the server gives no sure way to ask for changes. */
  public void keep(Download download) throws IOException {
    // Whoever is reading or writing the old file goes on undisturbed.
    Files.deleteIfExists(file);
    if (!isWorthKeeping(download)) {
      return;
    }
    Files.createDirectories(requireNonNull(file.getParent()));
    try (FileChannel channel =
        FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      DataOutputStream out =
          new DataOutputStream(
              new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16));
      long length = download.raw().transferTo(out);
      out.writeUTF(download.uri().toString());
      for (String name : HEADERS) {
        out.writeUTF(requireNonNullElse(download.header(name), ""));
      }
      out.writeLong(length);
      out.flush();
      channel.force(false);
      out.writeLong(MARK);
      out.flush();
    } catch (IOException e) {
      Files.deleteIfExists(file);
      throw e;
    }
  }

  /** A date counts in seconds, so it cannot vouch for a body that was sent within that second. */
  private static boolean isWorthKeeping(Download download) {
    Instant changed = time(download, "Last-Modified");
    Instant sent = time(download, "Date");
    return !requireNonNullElse(download.header("Cache-Control"), "").contains("no-store")
        && (download.header("ETag") != null || (changed != null && !changed.equals(sent)));
  }

  private static @Nullable Instant time(Download download, String header) {
    return DateUtils.parseStandardDate(requireNonNullElse(download.header(header), ""));
  }

  private static DataInputStream read(GrowingFile saved, long from) {
    return new DataInputStream(new BufferedInputStream(saved.tail(from, Long.MAX_VALUE, 0)));
  }
}
