package rds.request.select;

import java.util.List;
import java.util.Optional;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.merge.twoway.Fetched;
import rds.protocol.RowSink;
import rds.protocol.RowsRequest.Want;

/**
 * Which of its source's rows one step takes: all, none, the changes after a position, those that
 * differ, or those with certain keys.
 */
public sealed interface RowSelection extends AutoCloseable
    permits RowSelection.All, ChangedRows, Comparison, OnlyKeys, UnchangedRows {
  /** How little a step may ask for, from the least to the most. */
  enum Strategy {
    CHANGES,
    /** The rows that differ, or the keys of an {@code Only}: both are asked for by their hashes. */
    HASHED_KEYS,
    ALL_ROWS
  }

  /** The request for these rows, given the columns that the step reads. */
  Want want(String alias, List<String> columns);

  /**
   * Starts a reading of the rows, and says which local rows they speak for. Empty if they are all
   * that the source has.
   */
  Optional<RowScope> beginReading();

  /** What takes the source's rows, given what stores them. */
  default List<RowSink> sinks(RowSink table) {
    return List.of(table);
  }

  /** How to ask if the source refuses this, or its rows prove too few. Empty if all were sent. */
  Optional<Strategy> fallback();

  /** What a two-way step knows of the rows that do not come. Called once for each reading. */
  default Fetched fetched(MergeTarget target) {
    return Fetched.ALL;
  }

  /** Whether it kept from the table some of the rows that the source sent. */
  default boolean leftRowsOut() {
    return false;
  }

  /** Called once the rows are committed. */
  default void committed() {}

  @Override
  default void close() {}

  record All() implements RowSelection {
    @Override
    public Want want(String alias, List<String> columns) {
      return Want.rows(alias, columns, null);
    }

    @Override
    public Optional<RowScope> beginReading() {
      return Optional.empty();
    }

    @Override
    public Optional<Strategy> fallback() {
      return Optional.empty();
    }
  }
}
