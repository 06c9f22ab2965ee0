package rds.feed;

import rds.remote.Download;
import rds.stream.XmlCursor;

/** One document of a feed, which can be read any number of times. */
public interface FeedPage {
  void read(XmlCursor.Reading<?> reading);

  static FeedPage of(Download download) {
    return reading -> XmlCursor.read(download.open(), download.charset(), download.uri(), reading);
  }
}
