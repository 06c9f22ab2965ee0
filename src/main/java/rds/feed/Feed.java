package rds.feed;

import java.util.List;
import java.util.Optional;
import rds.protocol.Dataset;
import rds.protocol.RowSink;
import rds.task.PullStep;

/** What one URL or file gave, for all the consecutive steps that name it. */
public interface Feed extends AutoCloseable {

  /** The columns of a step's rows; empty for a foreign feed, which declares none. */
  Optional<Dataset> dataset(PullStep step);

  /** The head that a step's rows came with, which has their position, once they have been read. */
  default Optional<Dataset> head(PullStep step) {
    return dataset(step);
  }

  /** Returns when nothing more is needed from the network. */
  void await();

  /**
   * Hands each sink its rows. It may be called again, for the same rows.
   *
   * @param locksHeld whether to give up on a slow network, as {@code Download.read} does
   */
  void read(List<RowSink> sinks, boolean locksHeld);

  /** Called once the run's changes are committed. */
  default void committed() {}

  @Override
  default void close() {}
}
