package rds.feed.propose;

import static rds.task.TaskText.element;

import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.Failure;
import rds.Progress;
import rds.feed.ForeignReader;
import rds.feed.PageWalk;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.RowsRequest;
import rds.protocol.TaskDescription;
import rds.protocol.XmlCursor;
import rds.remote.DocumentSource;
import rds.remote.Download;
import rds.value.Column;

/** Proposes a request task for a URL, which may be another site's task or anyone's XML. */
public final class Proposer implements PageWalk.Requests {
  private final DocumentSource client;
  private final Path scratch;
  private final Progress progress = new Progress();

  public Proposer(DocumentSource client, Path scratch) {
    this.client = client;
    this.scratch = scratch;
  }

  public Proposal propose(String url, TaskDraft draft) {
    // A site that is asked to describe its task sends no rows, and runs no RunSQL.
    Map<String, String> describe = Map.of(TaskDescription.HEADER, TaskDescription.WITH_KEYS);
    try (Download first = client.get(resolve(PageWalk.url(url, 1)), describe, progress)) {
      Runnable steps =
          read(
              first,
              in -> {
                boolean described = ResponseDocument.isAt(in, TaskDescription.ROOT);
                if (described || ResponseDocument.isAt(in, ResponseDocument.ROOT)) {
                  String task = in.required("task");
                  TaskDescription site = TaskDescription.read(in);
                  return () -> siteSteps(url, task, site, first, described, draft);
                }
                return ForeignReader.isErrorPage(in.name())
                    ? () -> {}
                    : () -> new FeedProposer(url, draft, scratch).propose(first, this);
              });
      steps.run();
    }
    if (draft.isEmpty()) {
      throw Failure.failed("Found no rows at this URL. Check that it serves XML, not a web page.");
    }
    return draft.proposal();
  }

  private void siteSteps(
      String url,
      String task,
      TaskDescription site,
      Download first,
      boolean described,
      TaskDraft draft) {
    List<Dataset> keyless =
        site.datasets().stream().filter(dataset -> declared(site, dataset).isEmpty()).toList();
    Map<String, List<String>> found = new HashMap<>();
    if (!keyless.isEmpty() && described) {
      try (Download rows = rows(first.uri(), keyless)) {
        found.putAll(searchKeys(rows, keyless));
      }
    } else if (!keyless.isEmpty()) {
      found.putAll(searchKeys(first, keyless));
    }
    for (Dataset dataset : site.datasets()) {
      Optional<List<String>> declared = declared(site, dataset);
      List<String> key = declared.orElse(found.getOrDefault(dataset.alias(), List.of()));
      draft.add(
          new TaskDraft.DraftStep(
              "SyncTable",
              url,
              draft.newTable(dataset.alias().equalsIgnoreCase("row") ? task : dataset.alias()),
              key,
              remark(declared.isPresent(), key),
              List.of(element("RowAlias", dataset.alias()), element("CreateTable", "true"))));
    }
  }

  /** Says where the key for a site's rows comes from. */
  public static String remark(boolean declared, List<String> key) {
    if (declared) {
      return "The key that the source declares.";
    }
    return key.isEmpty()
        ? "The source declares none, and none was found."
        : "The source declares no key. This one holds in all its rows today. Check that it always will.";
  }

  private static Optional<List<String>> declared(TaskDescription site, Dataset dataset) {
    return Optional.ofNullable(site.keys().getOrDefault(dataset.alias(), dataset.key()))
        .filter(key -> !key.isEmpty());
  }

  /** Fetches as a dry run does, so that the source rolls its {@code RunSQL} back. */
  private Download rows(URI url, List<Dataset> datasets) {
    List<RowsRequest.Want> wants =
        datasets.stream()
            .map(
                dataset ->
                    RowsRequest.Want.all(
                        new RowsRequest.Selection(dataset.alias(), names(dataset), null)))
            .toList();
    return client.post(
        url,
        Map.of("Content-Type", "application/xml"),
        new RowsRequest(false, false, wants).toBytes(),
        progress);
  }

  /** The keys by alias. One page of several proves none. */
  private Map<String, List<String>> searchKeys(Download rows, List<Dataset> datasets) {
    List<TableProfile> tables =
        datasets.stream()
            .map(each -> new TableProfile(each.alias(), names(each), names(each), scratch))
            .toList();
    try {
      Map<String, List<String>> keys = new HashMap<>();
      if (read(rows, in -> ResponseDocument.read(in, tables)).isEmpty()) {
        tables.forEach(table -> keys.put(table.rowAlias(), new KeySearch(table).names()));
      }
      return keys;
    } finally {
      tables.forEach(TableProfile::close);
    }
  }

  private static List<String> names(Dataset dataset) {
    return dataset.columns().stream().map(Column::name).toList();
  }

  private static <T> T read(Download download, XmlCursor.Reading<T> reading) {
    return XmlCursor.read(download.open(), download.charset(), download.uri(), reading);
  }

  @Override
  public URI resolve(String url) {
    return client.resolve(url);
  }

  @Override
  public Download get(URI url) {
    return client.get(url, Map.of(), progress);
  }

  @Override
  public void drop(Download download) {
    download.close();
  }
}
