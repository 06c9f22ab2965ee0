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
  private final HttpCalls wire;
  private final List<Dataset> datasets;

  PlainFeed(Download first, List<PullStep> steps, HttpCalls wire) {
    this.first = first;
    this.wire = wire;
    List<String> aliases = steps.stream().map(step -> step.feed().rowAlias()).toList();
    this.datasets = HttpCalls.read(first, false, in -> ResponseDocument.datasets(in, aliases));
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
  public void read(List<RowSink> sinks, boolean hurried) {
    Optional<String> next = HttpCalls.read(first, hurried, in -> ResponseDocument.read(in, sinks));
    if (next.isPresent() && first.uri().getScheme().equals("file")) {
      throw Failure.failed(
          first.uri()
              + " is only one page of its stream. Save it again, with &pagesize=0 in the URL.");
    }
    for (long pages = 2; next.isPresent(); pages++) {
      if (pages > Limit.PAGES.value()) {
        throw Failure.failed(first.uri() + " has more than " + Limit.PAGES.describe());
      }
      Download page = wire.get(Urls.follow(first.uri(), next.get()), Map.of());
      next = HttpCalls.read(page, hurried, in -> ResponseDocument.read(in, sinks));
      wire.drop(page);
    }
  }
}
