package rds.request.fetch;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.Failure;
import rds.Limit;
import rds.feed.Feed;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.RowSink;
import rds.remote.Download;
import rds.remote.HttpCalls;
import rds.remote.Urls;
import rds.task.PullStep;

/** An RDS stream that came as to a plain client: a saved one, or one behind a strict proxy. */
final class PlainFeed implements Feed {
  private final Download first;
  private final HttpCalls http;
  private final List<Dataset> datasets;

  PlainFeed(Download first, List<PullStep> steps, HttpCalls http) {
    this.first = first;
    this.http = http;
    List<String> aliases = steps.stream().map(step -> step.feed().rowAlias()).toList();
    this.datasets = first.read(in -> ResponseDocument.datasets(in, aliases));
  }

  @Override
  public Optional<Dataset> dataset(PullStep step) {
    return Optional.of(Dataset.find(step.feed().rowAlias(), datasets));
  }

  @Override
  public void await() {
    first.await();
  }

  @Override
  public void read(List<RowSink> sinks, boolean locksHeld) {
    Optional<String> next = first.read(locksHeld, in -> ResponseDocument.read(in, sinks));
    if (next.isPresent() && first.uri().getScheme().equals("file")) {
      throw Failure.failed(
          first.uri()
              + " is only one page of its stream. Save it again, with &pagesize=0 in the URL.");
    }
    for (long pages = 2; next.isPresent(); pages++) {
      if (pages > Limit.PAGES.value()) {
        throw Failure.failed(first.uri() + " has more than " + Limit.PAGES.describe());
      }
      Download page = http.get(Urls.follow(first.uri(), next.get()), Map.of());
      next = page.read(locksHeld, in -> ResponseDocument.read(in, sinks));
      http.drop(page);
    }
  }
}
