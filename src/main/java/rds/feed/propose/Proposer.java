package rds.feed.propose;

import static rds.task.TaskText.element;

import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import rds.Failure;
import rds.Progress;
import rds.feed.ForeignReader;
import rds.feed.PageWalk;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.RowsRequest;
import rds.protocol.RowsRequest.Want;
import rds.protocol.TaskDescription;
import rds.protocol.XmlCursor;
import rds.remote.DocumentSource;
import rds.remote.Download;
import rds.remote.HttpCalls;

/** Proposes a request task for a URL, which may be another site's task or anyone's XML. */
public record Proposer(DocumentSource client, Path scratch) {
  public Proposal propose(String url, TaskDraft draft) {
    // A site that is asked to describe its task sends no rows, and runs no RunSQL.
    Map<String, String> describe = Map.of(TaskDescription.HEADER, TaskDescription.WITH_KEYS);
    try (HttpCalls http = new HttpCalls(client, new Progress())) {
      Download first = http.get(http.resolve(PageWalk.url(url, 1)), describe);
      if (first.read(in -> ResponseDocument.isAt(in, TaskDescription.ROOT))) {
        siteSteps(url, first, datasets -> rows(http, first.uri(), datasets), draft);
      } else if (first.read(in -> ResponseDocument.isAt(in, ResponseDocument.ROOT))) {
        siteSteps(url, first, datasets -> first, draft);
      } else if (!ForeignReader.isErrorPage(first.read(XmlCursor::name))) {
        new FeedProposer(url, draft, scratch).propose(first, http);
      }
    }
    if (draft.isEmpty()) {
      throw Failure.failed("Found no rows at this URL. Check that it serves XML, not a web page.");
    }
    return draft.proposal();
  }

  private void siteSteps(
      String url, Download first, Function<List<Dataset>, Download> rows, TaskDraft draft) {
    String task = first.read(in -> in.required("task"));
    TaskDescription site = first.read(TaskDescription::read);
    List<Dataset> keyless =
        site.datasets().stream().filter(dataset -> declared(site, dataset).isEmpty()).toList();
    Map<String, List<String>> found =
        keyless.isEmpty() ? Map.of() : searchKeys(rows.apply(keyless), keyless);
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

  /** Fetches as a dry run does, so that the source rolls its {@code RunSQL} back. */
  private static Download rows(HttpCalls http, URI url, List<Dataset> datasets) {
    List<Want> wants =
        datasets.stream().map(each -> Want.rows(each.alias(), each.columnNames(), null)).toList();
    return http.post(url, Map.of(), new RowsRequest(false, false, wants).toBytes());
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

  /** The keys by alias. One page of several proves none. */
  private Map<String, List<String>> searchKeys(Download rows, List<Dataset> datasets) {
    List<TableProfile> tables =
        datasets.stream()
            .map(
                each ->
                    new TableProfile(each.alias(), each.columnNames(), each.columnNames(), scratch))
            .toList();
    try {
      Map<String, List<String>> keys = new HashMap<>();
      if (rows.read(in -> ResponseDocument.read(in, tables)).isEmpty()) {
        tables.forEach(table -> keys.put(table.rowAlias(), new KeySearch(table).names()));
      }
      return keys;
    } finally {
      tables.forEach(TableProfile::close);
    }
  }
}
