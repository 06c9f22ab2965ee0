package rds.push;

import java.io.ByteArrayInputStream;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Limit;
import rds.Progress;
import rds.Threads;
import rds.protocol.RowsRequest;
import rds.protocol.TaskDescription;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;
import rds.push.PushProtocol.Turn;
import rds.remote.DocumentSource;
import rds.remote.Download;
import rds.request.Report;

/**
 * One push, at the site that takes it. A run asks its questions here, on a thread of its own; each
 * goes out as the reply to one of the caller's requests, and the next request answers it.
 */
public final class PushSession implements DocumentSource {

  final @Nullable String id;
  final URI caller;
  final Progress progress = new Progress();
  private final BlockingQueue<Optional<Download>> answers = new LinkedBlockingQueue<>();
  private final BlockingQueue<Supplier<Turn>> turns = new LinkedBlockingQueue<>();
  private @Nullable Download first;

  PushSession(@Nullable String id, URI caller) {
    this.id = id;
    this.caller = caller;
    progress.onStop(() -> answers.add(Optional.empty()));
  }

  /** Starts the run, and then the other work however the run ends. */
  void start(Supplier<Report> run, Runnable after) {
    CompletableFuture<Report> ended = Threads.start("rds-receive", run);
    var unused =
        ended.whenComplete(
            (report, error) -> {
              after.run();
              turns.add(() -> new Turn(null, Threads.join(ended)));
            });
  }

  /** Gives the run a request's body, which may still be arriving. */
  void receive(Download answer) {
    answers.add(Optional.of(answer));
  }

  /** Waits for what to reply, and now and then shows the caller that work goes on. */
  Turn next(Runnable keepAlive) {
    while (true) {
      Supplier<Turn> turn = poll(turns, XmlOutput.KEEP_ALIVE_SECONDS);
      if (turn != null) {
        return turn.get();
      }
      keepAlive.run();
    }
  }

  @Override
  public URI resolve(String url) {
    return caller;
  }

  /** A run that starts again asks for the description again. */
  @Override
  public Download get(URI url, Map<String, String> headers, Progress any) {
    if (!headers.containsKey(TaskDescription.HEADER)) {
      throw Failure.failed("Send all rows in one document, with no next page.");
    }
    if (first == null) {
      first = answer();
    }
    return first;
  }

  @Override
  public Download post(URI url, Map<String, String> headers, byte[] body, Progress any) {
    if (id == null) {
      throw Failure.failed(
          "Send all rows as a <Response>, or name the push in the header " + PushProtocol.ID + ".");
    }
    RowsRequest request =
        XmlCursor.read(new ByteArrayInputStream(body), null, url, RowsRequest::read);
    turns.add(() -> new Turn(request, null));
    return answer();
  }

  private Download answer() {
    return Optional.ofNullable(poll(answers, Limit.STALL_SECONDS.value()))
        .flatMap(answer -> answer)
        .orElseThrow(
            () ->
                Failure.passing(
                    "The caller timed out, silent for " + Limit.STALL_SECONDS.describe(), null));
  }

  /** Frees a body that came when the run had no more use for it. */
  void close() {
    answers.forEach(answer -> answer.ifPresent(Download::close));
  }

  private static <T> @Nullable T poll(BlockingQueue<T> queue, long seconds) {
    try {
      return queue.poll(seconds, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failure.passing("The push was interrupted.", e);
    }
  }
}
