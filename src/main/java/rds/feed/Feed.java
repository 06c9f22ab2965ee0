package rds.feed;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import rds.protocol.Dataset;
import rds.protocol.RowSink;
import rds.task.PullStep;

/** What one URL or file gave, for all the consecutive steps that name it. */
public interface Feed extends AutoCloseable {
  /** How long a reader that holds locks waits for the network. */
  Duration PATIENCE = Duration.ofMillis(500);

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
   * @param hurried whether to throw {@link Download.Stalled} after {@link #PATIENCE}
   */
  void read(List<RowSink> sinks, boolean hurried);

  /** Called once the run's changes are committed. */
  default void committed() {}

  @Override
  default void close() {}
}
