package rds.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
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
import rds.value.Row;

/**
 * The requests of one step's write-back: which columns the source takes, and what became of rows.
 */
final class WriteBackEndpoint {
  private final PullStep step;
  private final HttpCalls http;
  private @Nullable Dataset offer;

  /** What each URL has offered in this run. */
  private final Map<String, List<Dataset>> offers;

  WriteBackEndpoint(PullStep step, HttpCalls http, Map<String, List<Dataset>> offers) {
    this.offers = offers;
    this.step = step;
    this.http = http;
  }

  boolean wasAsked() {
    return offer != null;
  }

  Map<UUID, WriteResult> post(String action, WriteBackBatch batch, List<String> match) {
    Map<String, String> headers =
        Map.of(
            WriteBackBatch.HEADER,
            action,
            "Content-Encoding",
            Compression.ZSTD.token(),
            WriteBackBatch.MATCH,
            match.stream().map(name -> URLEncoder.encode(name, UTF_8)).collect(joining(",")));
    Map<UUID, WriteResult> results = call(headers, batch.toBytes(), WriteBackEndpoint::readAll);
    if (!batch.entries().stream().map(Outbox.Entry::receipt).allMatch(results::containsKey)) {
      throw Failure.failed(step.feed().url() + " left rows out of its answer.");
    }
    return results;
  }

  /** The source's key, then the columns that it takes. */
  Dataset offer() {
    if (offer == null) {
      String alias = step.feed().rowAlias();
      offer =
          Names.find(alias, offers(), Dataset::alias)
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

  /** The source's key, and the columns that it lets such an edit fill. Empty if it takes none. */
  Optional<Dataset> offer(EditAction action) {
    return Names.find(action.offered(step.feed().rowAlias()), offers(), Dataset::alias);
  }

  /** Whether the source takes any write for these rows, without which it answers for no receipt. */
  boolean takesWrites() {
    return Stream.of(EditAction.values()).anyMatch(action -> offer(action).isPresent())
        || Names.find(step.feed().rowAlias(), offers(), Dataset::alias).isPresent();
  }

  Map<UUID, WriteResult> edit(EditBatch edits, EditEncoder encoder) {
    try (WriteBackBatch batch = new WriteBackBatch(alias(), encoder.columns())) {
      edits.edits.forEach((receipt, edit) -> batch.add(entry(receipt), encoder.encode(edit)));
      return post("edit", batch, List.of());
    }
  }

  /** Asks what became of these receipts. The source makes void those that it does not know. */
  Map<UUID, WriteResult> settle(Collection<UUID> receipts) {
    try (WriteBackBatch batch = new WriteBackBatch(alias(), List.of())) {
      Row none = new Row();
      receipts.forEach(receipt -> batch.add(entry(receipt), none));
      return post("settle", batch, List.of());
    }
  }

  private static Outbox.Entry entry(UUID receipt) {
    return new Outbox.Entry(receipt, "", true);
  }

  /** The rows' name as the source spells it. */
  private String alias() {
    for (EditAction action : EditAction.values()) {
      Optional<Dataset> offered = offer(action);
      if (offered.isPresent()) {
        return offered.get().alias().substring(action.offered("").length());
      }
    }
    return offer().alias();
  }

  private List<Dataset> offers() {
    Map<String, String> headers = Map.of(WriteBackBatch.HEADER, "offer");
    return offers.computeIfAbsent(
        step.feed().url(), url -> call(headers, new byte[0], TaskDescription::read).datasets());
  }

  private <T> T call(Map<String, String> headers, byte[] body, XmlCursor.Reading<T> reading) {

    Download answer = http.post(http.resolve(step.feed().url()), headers, body);
    T result = answer.read(reading);
    http.drop(answer);
    return result;
  }

  private static Map<UUID, WriteResult> readAll(XmlCursor in) throws XMLStreamException {
    Map<UUID, WriteResult> results = new HashMap<>();
    WriteBackBatch.read(
        in,
        WriteResult.ROWS,
        (receipt, row) -> results.put(receipt, new WriteResult(receipt, row.text(1), row.text(2))));
    return results;
  }
}
