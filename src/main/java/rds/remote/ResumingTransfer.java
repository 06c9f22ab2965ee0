package rds.remote;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Limit;
import rds.Progress;
import rds.Threads;
import rds.protocol.DownloadHeader;

/**
 * Downloads a response that its site keeps. After each cut it asks for the rest, so the readers of
 * the download see one unbroken body.
 */
final class ResumingTransfer {
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final int GONE = 410;

  /** Sends a POST to the one URL. Any status but success is an {@link HttpError}. */
  interface Poster {
    OpenResponse post(Map<String, String> headers, byte[] body, Progress progress);
  }

  private final Poster poster;
  private final Path scratch;
  private final @Nullable PartialDownload partial;
  private final Progress run;

  /** Stopped when the run is, and when the download is closed. */
  private final Progress transfer = new Progress();

  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private final AtomicLong otherBytes = new AtomicLong();
  private volatile boolean cut;

  /** With no {@code partial}, nothing is left for the next run. */
  ResumingTransfer(Poster poster, Path scratch, @Nullable PartialDownload partial, Progress run) {
    this.poster = poster;
    this.scratch = scratch;
    this.partial = partial;
    this.run = run;
    transfer.onStop(() -> stopped.complete(true));
  }

  Download start(Map<String, String> headers, byte[] request) {
    return Optional.ofNullable(partial)
        .flatMap(this::resumeEarlier)
        .orElseGet(() -> startAnew(headers, request));
  }

  private Download startAnew(Map<String, String> headers, byte[] request) {
    Map<String, String> all = new HashMap<>(headers);
    all.put(DownloadHeader.NAME, DownloadHeader.KEEP);
    OpenResponse response = poster.post(all, request, run);
    Optional<String> id = placeOf(response).map(DownloadHeader::id);
    if (id.isEmpty()) {
      return Download.start(response, scratch, run);
    }
    GrowingFile file =
        partial == null ? GrowingFile.in(scratch) : GrowingFile.named(partial.file(id.get()));
    return download(id.get(), response, file);
  }

  /** Empty if there is nothing to go on with, or the source no longer has the rest. */
  private Optional<Download> resumeEarlier(PartialDownload earlier) {
    String id = earlier.earlier().orElse(null);
    if (id == null) {
      return Optional.empty();
    }
    GrowingFile file = GrowingFile.named(earlier.file(id));
    try {
      file.takeExisting();
      // A power cut can leave a file with bytes that were never written to it.
      long checksum = DownloadHeader.checksumOf(file.tail(0, file.size(), 0));
      OpenResponse rest = askForRest(new DownloadHeader(id, file.size(), checksum), run);
      earlier.markResumed();
      otherBytes.addAndGet(-file.size());
      return Optional.of(download(id, rest, file));
    } catch (IOException | Failure e) {
      file.close();
      if (e instanceof Failure failure && (isPassing(failure) || run.stopped().isPresent())) {
        throw failure;
      }
      earlier.delete(id);
      return Optional.empty();
    }
  }

  private Download download(String id, OpenResponse first, GrowingFile file) {
    Runnable stopper = () -> transfer.stop("The download was closed.");
    run.onStop(stopper);
    Runnable closer =
        () -> {
          // Rows that have failed a run must not fail the next, once they are put right.
          boolean keeps = cut || run.stopped().isPresent();
          file.close();
          run.forget(stopper);
          stopper.run();
          first.disconnect().run();
          if (partial != null && !keeps) {
            partial.delete(id);
          }
        };
    otherBytes.addAndGet(first.otherBytes());
    Threads.named("rds-download").newThread(() -> copy(id, first, file)).start();
    return Download.arriving(first, file, closer, () -> otherBytes.get() + file.size());
  }

  private void copy(String id, OpenResponse first, GrowingFile file) {
    try {
      Optional<Failure> broken = append(first, file);
      long patience = TimeUnit.SECONDS.toNanos(Limit.RESUME_SECONDS.value());
      long lastGain = System.nanoTime();
      while (broken.isPresent()) {
        if (stopped.isDone() || System.nanoTime() - lastGain >= patience) {
          cut = true;
          throw broken.get();
        }
        long before = file.size();
        broken = appendRest(id, file, broken.get());
        if (file.size() > before) {
          lastGain = System.nanoTime();
        } else if (broken.isPresent()) {
          stopped.copy().completeOnTimeout(true, PAUSE.toMillis(), TimeUnit.MILLISECONDS).join();
        }
      }
      file.finish();
    } catch (Failure e) {
      file.fail(run.stopped().map(Failure::failed).orElse(e));
    } finally {
      // No reader may wait for ever. If the body is whole, this does nothing.
      file.fail(Failure.failed("The download of " + first.uri() + " ended unexpectedly."));
    }
  }

  /** As {@link #append}, with a new request. A failure that will not pass is thrown. */
  private Optional<Failure> appendRest(String id, GrowingFile file, Failure lastCut) {
    OpenResponse rest;
    try {
      rest = askForRest(new DownloadHeader(id, file.size()), transfer);
    } catch (Failure e) {
      if (isPassing(e)) {
        return Optional.of(lastCut);
      }
      // If the source has restarted, say, the user needs to hear of the cut, and a retry will do.
      throw e instanceof HttpError refusal && refusal.status() == GONE ? lastCut : e;
    }
    otherBytes.addAndGet(rest.otherBytes());
    return append(rest, file);
  }

  /** Says why the body broke off, if it did. */
  private static Optional<Failure> append(OpenResponse response, GrowingFile file) {
    try {
      response.appendTo(file);
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(NetworkFailures.of(response.uri(), e));
    }
  }

  /** The request has no body, so a site that does not know the header runs no task for it. */
  private OpenResponse askForRest(DownloadHeader from, Progress progress) {
    Map<String, String> headers =
        Map.of(DownloadHeader.NAME, from.value(), "Accept-Encoding", "identity");
    OpenResponse rest = poster.post(headers, new byte[0], progress);
    if (!placeOf(rest).equals(Optional.of(new DownloadHeader(from.id(), from.offset())))) {
      rest.disconnect().run();
      throw Failure.failed(describe(rest.uri()));
    }
    return rest;
  }

  private static String describe(URI uri) {
    return "The download of %s broke off, and something on the way has altered its rest. Tell any proxy not to compress %s."
        .formatted(uri, DownloadHeader.CONTENT_TYPE);
  }

  /** Offsets mean nothing in a body that a proxy has encoded. */
  private static Optional<DownloadHeader> placeOf(OpenResponse response) {
    return DownloadHeader.parse(response.header(DownloadHeader.NAME))
        .filter(any -> response.header("Content-Encoding") == null);
  }

  private static boolean isPassing(Failure failure) {
    return failure.kind() == Failure.Kind.PASSING;
  }
}
