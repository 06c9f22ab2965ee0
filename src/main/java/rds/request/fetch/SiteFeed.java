package rds.request.fetch;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Threads;
import rds.capture.Fingerprints;
import rds.feed.Feed;
import rds.protocol.Dataset;
import rds.protocol.Digest;
import rds.protocol.ResponseDocument;
import rds.protocol.RowSink;
import rds.protocol.RowsRequest;
import rds.protocol.RowsRequest.Want;
import rds.protocol.TaskDescription;
import rds.remote.Download;
import rds.remote.HttpCalls;
import rds.remote.PartialDownload;
import rds.request.select.Comparison;
import rds.request.select.OnlyKeys;
import rds.request.select.RowSelection;
import rds.request.select.RowSelector;
import rds.request.select.UnchangedRows;
import rds.task.PullStep;

/** Rows from a site that has described its task, and so can be asked for just what is needed. */
final class SiteFeed implements Feed {
  /** A sketch that cannot be read is asked for again at twice the size. */
  private static final int SKETCHES = 3;

  private final TaskDescription description;
  private final URI url;
  private final HttpCalls http;
  private final Acknowledgement acknowledgement;

  // Each by the alias of its dataset.
  private final Map<String, Set<String>> columns = new LinkedHashMap<>();
  private final Map<String, RowSelection> selections = new LinkedHashMap<>();
  private final Map<String, Comparison> comparisons = new LinkedHashMap<>();
  private final Map<String, Dataset> heads = new LinkedHashMap<>();

  private final Set<String> fingerprinted = new HashSet<>();

  private int room = RowsRequest.MOST;
  private @Nullable Download rows;
  private @Nullable PartialDownload partial;

  SiteFeed(TaskDescription description, URI url, HttpCalls http, Acknowledgement acknowledgement) {
    this.acknowledgement = acknowledgement;
    this.description = description;
    this.url = url;
    this.http = http;
  }

  TaskDescription description() {
    return description;
  }

  URI url() {
    return url;
  }

  Dataset datasetOf(PullStep step) {
    return Dataset.find(step.feed().rowAlias(), description.datasets());
  }

  /**
   * Says what a step needs of its dataset. Steps that share a dataset must each ask for all rows.
   */
  void need(PullStep step, RowSelector.Choice choice) {
    String alias = datasetOf(step).alias();
    RowSelection selection = choice.rows();
    if (choice.fingerprinted()) {
      fingerprinted.add(alias);
    }
    columns.computeIfAbsent(alias, any -> new LinkedHashSet<>()).addAll(choice.columns());
    selections.put(alias, selection);
    if (selection instanceof Comparison comparison) {
      comparisons.put(alias, comparison);
    } else if (selection instanceof OnlyKeys only) {
      room -= only.size();
    }
  }

  /** What to wait on after this run, for a task that names this URL. */
  Optional<RunHints.Source> source(URI asked, boolean followed) {
    Map<String, String> positions = new LinkedHashMap<>();
    heads.forEach(
        (alias, head) ->
            Optional.ofNullable(head.position())
                .filter(position -> head.key() != null)
                .ifPresent(position -> positions.put(alias, position)));
    return positions.isEmpty()
        ? Optional.empty()
        : Optional.of(new RunHints.Source(asked, url, description, positions, followed));
  }

  /** How many more keys the request can name. */
  int room() {
    return room;
  }

  /**
   * Compares, then asks for the rows, and returns when they begin to come.
   *
   * @param partials where to keep the answer to a request for the next run, if anywhere
   * @param meanwhile local work to do while the source prepares that answer
   */
  void fetch(
      boolean commit, Function<byte[], @Nullable PartialDownload> partials, Runnable meanwhile) {
    if (!comparisons.isEmpty()) {
      findDifferences();
    }
    byte[] request = acknowledgement.addTo(request(false, commit)).toBytes();
    partial = partials.apply(request);
    if (selections.values().stream().noneMatch(UnchangedRows.class::isInstance)) {
      rows = http.postForRows(url, request, partial);
      return;
    }
    CompletableFuture<Download> asked =
        Threads.start("rds-request", () -> http.postForRows(url, request, partial));
    meanwhile.run();
    rows = Threads.join(asked);
  }

  /** Whether the rows are those that the source began to send to an earlier run. */
  boolean isResumed() {
    return partial != null && partial.isResumed();
  }

  private void findDifferences() {
    RowsRequest first = request(true, false);
    CompletableFuture<Map<String, Digest>> theirs =
        Threads.start("rds-digests", () -> post(first).read(Digest::readAll));
    comparisons.values().forEach(Comparison::scan);
    takeDigest(Threads.join(theirs));
    for (int round = 0;
        round < SKETCHES && comparisons.values().stream().anyMatch(Comparison::needsSketch);
        round++) {
      takeDigest(post(request(true, false)).read(Digest::readAll));
    }
    comparisons.values().forEach(Comparison::finish);
  }

  private Download post(RowsRequest request) {
    return http.post(url, http.fetching(Map.of()), request.toBytes());
  }

  private void takeDigest(Map<String, Digest> digests) {
    int left = room;
    for (Map.Entry<String, Comparison> entry : comparisons.entrySet()) {
      Digest digest = digests.get(entry.getKey());
      if (digest == null) {
        throw Failure.failed(url + " left a dataset out of its digests.");
      }
      left -= entry.getValue().takeDigest(digest, left);
    }
  }

  private RowsRequest request(boolean digests, boolean commit) {
    List<Want> wants = new ArrayList<>();
    selections.forEach(
        (alias, selection) ->
            wants.add(
                digests && selection instanceof Comparison comparison
                    ? comparison.wantDigest()
                    : selection.want(alias, List.copyOf(requireNonNull(columns.get(alias))))));
    wants.replaceAll(
        want ->
            fingerprinted.contains(want.selection().alias()) ? want.from(Fingerprints.ASK) : want);
    return new RowsRequest(digests, commit, wants);
  }

  @Override
  public Optional<Dataset> dataset(PullStep step) {
    return Optional.of(datasetOf(step));
  }

  @Override
  public Optional<Dataset> head(PullStep step) {
    return Optional.ofNullable(heads.get(datasetOf(step).alias()));
  }

  @Override
  public void await() {
    requireNonNull(rows).await();
  }

  @Override
  public void read(List<RowSink> sinks, boolean locksHeld) {
    Optional<String> nextPage =
        requireNonNull(rows)
            .read(
                locksHeld,
                in -> {
                  acknowledgement.note(in);
                  return ResponseDocument.read(in, sinks, head -> heads.put(head.alias(), head));
                });
    if (nextPage.isPresent()) {
      throw Failure.failed(url + " sent one page, though it was asked for all rows.");
    }
  }

  @Override
  public void committed() {
    acknowledgement.send(http, url);
  }

  @Override
  public void close() {
    Optional.ofNullable(rows).ifPresent(http::drop);
  }
}
