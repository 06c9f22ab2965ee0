package rds.feed;

import rds.protocol.XmlCursor;
import rds.remote.Download;

/** One document of a feed, which can be read any number of times. */
public interface FeedPage {
  void read(XmlCursor.Reading<?> reading);

  static FeedPage of(Download download) {
    return download::read;
  }
}
