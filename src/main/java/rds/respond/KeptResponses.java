package rds.respond;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rds.Limit;
import rds.Threads;
import rds.protocol.DownloadHeader;
import rds.remote.GrowingFile;

/**
 * The bodies of responses, kept on disk so that a caller whose download was cut can ask for the
 * rest. They are bounded in number, size and age.
 */
final class KeptResponses implements AutoCloseable {
  private static final int MOST = 100;

  /** A shorter body goes through any line that a request does. */
  private static final int FEWEST_BYTES = 1 << 14;

  private final Map<String, Body> byId = new HashMap<>();
  private final Path scratch;
  private @Nullable ScheduledExecutorService sweeper;

  KeptResponses(Path scratch) {
    this.scratch = scratch;
  }

  /** One response. Whoever writes it closes it, which drops it unless it is {@link #complete}. */
  final class Body implements AutoCloseable {
    final GrowingFile file = GrowingFile.in(scratch);
    private final String id = UUID.randomUUID().toString().replace("-", "");
    private final ResponseOwner owner;
    private volatile boolean complete;
    private volatile boolean failed;
    private volatile long rows;
    private int users = 1;
    private long lastUsed;
    private boolean sentToItsEnd;

    private Body(ResponseOwner owner) {
      this.owner = owner;
    }

    /** The headers for sending it from this byte on. */
    Map<String, String> headers(long offset) {
      return Map.of(
          "Content-Type",
          DownloadHeader.CONTENT_TYPE,
          "Cache-Control",
          "no-store, no-transform",
          DownloadHeader.NAME,
          new DownloadHeader(id, offset).value());
    }

    /** Says that the document has been written to its end, with no error in it. */
    void complete(long written) {
      rows = written;
      complete = true;
    }

    void sent() {
      synchronized (KeptResponses.this) {
        sentToItsEnd = true;
      }
    }

    @Override
    public void close() {
      file.finish();
      failed = !complete;
      release(this);
    }
  }

  /** A new body, whose rest only a call with an equal {@code owner} can ask for. */
  synchronized Body begin(ResponseOwner owner) {
    Body body = new Body(owner);
    byId.put(body.id, body);
    return body;
  }

  /** Sends the rest of a body, as fast as it is written if that is still going on. */
  CallOutcome resume(DownloadHeader from, ResponseOwner owner, Reply reply) {
    Body body = use(from.id(), owner);
    try {
      if (body == null || !startsAlike(body, from)) {
        ReplyBody.refuse(reply, 410, "This response is no longer kept. Ask for the rows again.");
        return CallOutcome.NO_ROWS;
      }
      try (OutputStream out = reply.open(200, body.headers(from.offset()))) {
        out.flush();
        body.file.sendTo(out, from.offset());
      }
      body.sent();
      return new CallOutcome(body.rows, body.complete, null);
    } catch (IOException e) {
      return CallOutcome.callerLeft(e);
    } finally {
      if (body != null) {
        release(body);
      }
    }
  }

  @Override
  public synchronized void close() {
    List.copyOf(byId.values()).forEach(this::drop);
    if (sweeper != null) {
      sweeper.shutdownNow();
    }
  }

  private static boolean startsAlike(Body body, DownloadHeader from) throws IOException {
    return from.offset() <= body.file.size()
        && (from.checksum() == null
            || from.checksum() == DownloadHeader.checksumOf(body.file.tail(0, from.offset(), 0)));
  }

  private synchronized @Nullable Body use(String id, ResponseOwner owner) {
    sweep();
    Body body = byId.get(id);
    if (body == null || body.failed || !body.owner.equals(owner)) {
      return null;
    }
    body.users++;
    body.sentToItsEnd = false;
    return body;
  }

  private synchronized void release(Body body) {
    body.lastUsed = System.nanoTime();
    if (--body.users > 0) {
      return;
    } else if (body.failed || body.file.size() < FEWEST_BYTES) {
      drop(body);
      return;
    }
    sweep();
    if (sweeper == null) {
      sweeper = Executors.newSingleThreadScheduledExecutor(Threads.named("rds-responses"));
      Threads.repeat(sweeper, Duration.ofMinutes(1), "drop old responses", this::sweep);
    }
  }

  /**
   * A body that was sent to its end may still have been cut on the way, so it stays too. But it is
   * the first to make room.
   */
  private synchronized void sweep() {
    long bytes = byId.values().stream().mapToLong(body -> body.file.size()).sum();
    long room = SpoolGuard.room(scratch, bytes);
    long oldest = System.nanoTime() - TimeUnit.SECONDS.toNanos(Limit.SNAPSHOT_SECONDS.value());
    List<Body> idle = new ArrayList<>(byId.values());
    idle.removeIf(body -> body.users > 0);
    idle.sort(
        Comparator.comparing((Body body) -> !body.sentToItsEnd)
            .thenComparingLong(body -> body.lastUsed - oldest));
    for (Body body : idle) {
      if (byId.size() > MOST || bytes > room || body.lastUsed - oldest <= 0) {
        bytes -= body.file.size();
        drop(body);
      }
    }
  }

  private void drop(Body body) {
    byId.remove(body.id);
    body.file.close();
  }
}
