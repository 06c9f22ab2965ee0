package rds.remote;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.message.BasicHttpResponse;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Progress;
import rds.Threads;
import rds.protocol.XmlCursor;

/**
 * A response whose body is copied to disk as it arrives, still compressed. So the source never
 * waits for the target, and the body can be parsed meanwhile and read again later.
 */
public final class Download implements AutoCloseable {
  private static final Pattern CHARSET =
      Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\";\\s]+)");

  /** How long a reader that holds database locks waits for the network. */
  private static final Duration LONGEST_STALL = Duration.ofMillis(500);

  /** Where a body lies. A body that is still arriving ends where its file does. */
  record Body(GrowingFile file, long from, long to) {
    static Body whole(GrowingFile file) {
      return new Body(file, 0, Long.MAX_VALUE);
    }
  }

  private final URI uri;
  private final HttpResponse head;
  private final Body body;
  private final Runnable closer;
  private final LongSupplier bytes;

  private Download(URI uri, HttpResponse head, Body body, Runnable closer, LongSupplier bytes) {
    this.uri = uri;
    this.head = head;
    this.body = body;
    this.closer = closer;
    this.bytes = bytes;
  }

  /** A body that is on disk already. */
  static Download stored(URI uri, Map<String, String> headers, Body body, Runnable closer) {
    HttpResponse head = new BasicHttpResponse(200);
    headers.forEach(head::addHeader);
    return new Download(uri, head, body, closer, () -> 0);
  }

  /** A saved stream: plain, gzip or zstd. */
  public static Download of(Path file) {
    try {
      if (Files.isRegularFile(file)) {
        GrowingFile saved = GrowingFile.of(file);
        return stored(file.toUri(), Map.of(), Body.whole(saved), saved::close);
      }
      throw Failure.wrong("There is no file " + file + ".");
    } catch (IOException e) {
      throw Failure.wrong("Cannot read " + file + ". Check its permissions.");
    }
  }

  /** A response whose body another thread is writing to the file. */
  static Download arriving(
      OpenResponse response, GrowingFile file, Runnable closer, LongSupplier bytes) {
    return new Download(response.uri(), response.http(), Body.whole(file), closer, bytes);
  }

  static Download start(OpenResponse response, Path scratch, Progress progress) {
    GrowingFile file = GrowingFile.in(scratch);
    Runnable closer =
        () -> {
          file.close();
          response.disconnect().run();
        };
    Threads.named("rds-download").newThread(() -> copy(response, file, progress)).start();
    return arriving(response, file, closer, () -> response.otherBytes() + file.size());
  }

  /**
   * Copies a request's body on this thread. The reader gets it first, to read meanwhile and to
   * close.
   */
  public static void receive(InputStream body, URI from, Path scratch, Consumer<Download> reader) {
    GrowingFile file = GrowingFile.in(scratch);
    try {
      reader.accept(
          new Download(
              from, new BasicHttpResponse(200), Body.whole(file), file::close, file::size));
    } catch (RuntimeException e) {
      file.close();
      discard(body);
      throw e;
    }
    try {
      file.append(body, from);
      file.finish();
    } catch (IOException e) {
      file.fail(Failure.passing("The connection from " + from + " broke off.", e));
    } catch (GrowingFile.Unwritable e) {
      file.fail(e);
      discard(body);
    } catch (Failure e) {
      file.fail(e);
    }
  }

  /** A client hears why its request failed only once it has sent all of it. */
  private static void discard(InputStream body) {
    try {
      body.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      // Then it hears nothing.
    }
  }

  public int status() {
    return head.getCode();
  }

  public @Nullable String header(String name) {
    Header header = head.getFirstHeader(name);
    return header == null ? null : header.getValue();
  }

  /** Where the body came from, after redirects and without secrets. */
  public URI uri() {
    return uri;
  }

  /** The encoding that the {@code Content-Type} header names, if Java knows it. */
  public @Nullable Charset charset() {
    Matcher named = CHARSET.matcher(requireNonNullElse(header("Content-Type"), ""));
    try {
      return named.find() ? Charset.forName(named.group(1)) : null;
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /**
   * The decoded body from its start. Reading waits for data, and throws a cut transfer's failure.
   */
  public InputStream open() {
    return new DecodedBody(raw(), uri);
  }

  /**
   * As {@link #open()}, but a longer wait throws {@link GrowingFile.Stalled}, which ends that
   * stream.
   */
  public InputStream open(Duration timeout) {
    return new DecodedBody(body.file().tail(body.from(), body.to(), timeout.toNanos()), uri);
  }

  public <T> T read(XmlCursor.Reading<T> reading) {
    return read(false, reading);
  }

  /** Parses the body. With {@code locksHeld}, a slow network throws {@link GrowingFile.Stalled}. */
  public <T> T read(boolean locksHeld, XmlCursor.Reading<T> reading) {
    return XmlCursor.read(locksHeld ? open(LONGEST_STALL) : open(), charset(), uri, reading);
  }

  /** The body as it was sent. */
  InputStream raw() {
    return body.file().tail(body.from(), body.to(), Long.MAX_VALUE);
  }

  /** Waits until the whole body is on disk. */
  public void await() {
    body.file().await(body.to() - 1, Long.MAX_VALUE);
  }

  /** Bytes sent and received so far, with heads, redirects and retries; none for a saved stream. */
  public long bytes() {
    return bytes.getAsLong();
  }

  @Override
  public void close() {
    closer.run();
  }

  private static void copy(OpenResponse response, GrowingFile file, Progress progress) {
    URI uri = response.uri();
    try {
      response.appendTo(file);
      file.finish();
    } catch (IOException e) {
      file.fail(
          progress.stopped().map(Failure::failed).orElseGet(() -> NetworkFailures.of(uri, e)));
    } catch (Failure e) {
      file.fail(e);
    } finally {
      // No reader may wait for ever. If the body is whole, this does nothing.
      file.fail(Failure.failed("The download of " + uri + " ended unexpectedly."));
    }
  }
}
