package rds.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.xml.stream.XMLStreamException;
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

/**
 * The requests of one step's write-back: which columns the source takes, and what became of rows.
 */
final class WriteBackEndpoint {
  private final PullStep step;
  private final HttpCalls http;
  private @Nullable Dataset offer;

  WriteBackEndpoint(PullStep step, HttpCalls http) {
    this.step = step;
    this.http = http;
  }

  boolean wasAsked() {
    return offer != null;
  }

  Map<UUID, InsertResult> post(String action, WriteBackBatch batch, List<String> match) {
    Map<String, String> headers =
        Map.of(
            WriteBackBatch.HEADER,
            action,
            "Content-Encoding",
            Compression.ZSTD.token(),
            WriteBackBatch.MATCH,
            match.stream().map(name -> URLEncoder.encode(name, UTF_8)).collect(joining(",")));
    Map<UUID, InsertResult> results = call(headers, batch.toBytes(), WriteBackEndpoint::readAll);
    if (!batch.entries().stream().map(Outbox.Entry::receipt).allMatch(results::containsKey)) {
      throw Failure.failed(step.feed().url() + " left rows out of its answer.");
    }
    return results;
  }

  /** The source's key, then the columns that it takes. */
  Dataset offer() {
    if (offer == null) {
      String alias = step.feed().rowAlias();
      Map<String, String> headers = Map.of(WriteBackBatch.HEADER, "offer");
      List<Dataset> offers = call(headers, new byte[0], TaskDescription::read).datasets();
      offer =
          Names.find(alias, offers, Dataset::alias)
              .filter(its -> !its.columns().isEmpty())
              .orElse(null);
      if (offer == null) {
        throw Failure.failed(
            "%s: The source takes no new rows called \"%s\". Its step needs <AllowInsert> and <Key>."
                .formatted(step.place(), alias));
      }
    }
    return offer;
  }

  private <T> T call(Map<String, String> headers, byte[] body, XmlCursor.Reading<T> reading) {

    Download answer = http.post(http.resolve(step.feed().url()), headers, body);
    T result = answer.read(reading);
    http.drop(answer);
    return result;
  }

  private static Map<UUID, InsertResult> readAll(XmlCursor in) throws XMLStreamException {
    Map<UUID, InsertResult> results = new HashMap<>();
    WriteBackBatch.read(
        in,
        InsertResult.ROWS,
        (receipt, row) ->
            results.put(receipt, new InsertResult(receipt, row.text(1), row.text(2))));
    return results;
  }
}
