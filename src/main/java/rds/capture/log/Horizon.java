package rds.capture.log;

import java.util.function.Predicate;

/**
 * How far a server has come. A commit is in its log a moment before queries can see it.
 *
 * @param server differs between the servers that one URL may lead to
 * @param end a place in the log after which no visible commit lies
 * @param visible the commits that every later snapshot shows
 */
public record Horizon(String server, long end, Predicate<CommitId> visible) {
  /** A transaction, as its engine numbers it within some series. */
  public record CommitId(String series, long number) {}
}
