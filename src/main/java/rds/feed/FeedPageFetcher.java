package rds.feed;

import java.net.URI;
import java.util.Map;
import rds.remote.Download;
import rds.remote.HttpCalls;

/** Fetches a feed's pages as part of a run, which counts their bytes. */
record FeedPageFetcher(HttpCalls wire) implements PageWalk.Requests {
  @Override
  public URI resolve(String url) {
    return wire.resolve(url);
  }

  @Override
  public Download get(URI url) {
    return wire.get(url, Map.of());
  }

  @Override
  public void drop(Download download) {
    wire.drop(download);
  }
}
