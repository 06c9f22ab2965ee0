package rds.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Names;
import rds.protocol.Compression;
import rds.protocol.Dataset;
import rds.protocol.TaskDescription;
import rds.protocol.XmlCursor;
import rds.remote.Download;
import rds.remote.HttpCalls;
import rds.task.PullStep;

/** The source's side of one step's write-back: what it takes, and its verdicts on parcels. */
final class WriteBackEndpoint {
  private final PullStep step;
  private final HttpCalls wire;
  private @Nullable Dataset offer;

  WriteBackEndpoint(PullStep step, HttpCalls wire) {
    this.step = step;
    this.wire = wire;
  }

  boolean wasAsked() {
    return offer != null;
  }

  Map<UUID, InsertResult> post(String action, WriteBackBatch parcel, List<String> match) {
    Map<String, String> headers =
        Map.of(
            WriteBackBatch.HEADER,
            action,
            "Content-Encoding",
            Compression.ZSTD.token(),
            WriteBackBatch.MATCH,
            match.stream().map(name -> URLEncoder.encode(name, UTF_8)).collect(joining(",")));
    Map<UUID, InsertResult> verdicts = call(headers, parcel.seal(), InsertResult::readAll);
    if (!parcel.entries().stream().map(Outbox.Entry::receipt).allMatch(verdicts::containsKey)) {
      throw Failure.failed(step.feed().url() + " left rows out of its answer.");
    }
    return verdicts;
  }

  /** The source's key, then the columns that it takes. */
  Dataset offer() {
    if (offer == null) {
      offer =
          Names.find(
                  step.feed().rowAlias(),
                  call(Map.of(WriteBackBatch.HEADER, "offer"), new byte[0], TaskDescription::read)
                      .datasets(),
                  Dataset::alias)
              .filter(found -> !found.columns().isEmpty())
              .orElseThrow(
                  () ->
                      Failure.failed(
                          "%s: The source takes no new rows called \"%s\". Its step needs <AllowInsert> and <Key>."
                              .formatted(step.place(), step.feed().rowAlias())));
    }
    return offer;
  }

  private <T> T call(Map<String, String> headers, byte[] body, XmlCursor.Reading<T> reading) {

    Download answer = wire.post(wire.resolve(step.feed().url()), headers, body);
    T result = HttpCalls.read(answer, false, reading);
    wire.drop(answer);
    return result;
  }
}
