package rds.task;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.task.xml.Place;

/**
 * A responder's {@code SyncTable} or {@code SyncContent}: select rows, and send them.
 *
 * @param key the columns that identify a row, if the task names them
 * @param pageSize rows per page for a plain client; 0 is all
 * @param allowed present if a caller with a write grant may change a table
 * @param literals whether the caller takes values with their storage classes, where they have any
 */
public record ServeStep(
    From from,
    String rowAlias,
    List<Field> fields,
    List<String> key,
    int pageSize,
    @Nullable Follow follow,
    @Nullable AllowedWrites allowed,
    Place place,
    boolean literals)
    implements ResponseTask.Step {

  public ServeStep(
      From from,
      String rowAlias,
      List<Field> fields,
      List<String> key,
      int pageSize,
      @Nullable Follow follow,
      @Nullable AllowedWrites allowed,
      Place place) {
    this(from, rowAlias, fields, key, pageSize, follow, allowed, place, false);
  }

  /** The same step, for a caller that takes literals or does not. */
  public ServeStep withLiterals(boolean taken) {
    return new ServeStep(from, rowAlias, fields, key, pageSize, follow, allowed, place, taken);
  }

  /** The same step, following this table's log. */
  public ServeStep tracking(String table) {
    return new ServeStep(
        from, rowAlias, fields, key, pageSize, new Track(List.of(table)), allowed, place, literals);
  }

  /** The same step, taking these writes. */
  public ServeStep allowing(AllowedWrites writes) {
    return new ServeStep(from, rowAlias, fields, key, pageSize, follow, writes, place, literals);
  }

  public boolean masks() {
    return fields.stream().anyMatch(field -> field.mask() != null);
  }

  /** How the step tells what has changed. */
  public sealed interface Follow {}

  /** From the change logs of the tables that the query reads, the keyed one first. */
  public record Track(List<String> tables) implements Follow {}

  /** From a date or counter among the query's columns. */
  public record ChangedAt(String column) implements Follow {}

  /** Where the rows come from. */
  public sealed interface From {}

  /** The task's own query. */
  public record Sql(String text) implements From {}

  /** A table, or a content if {@code content} is set, narrowed by {@code SQLCriteria}. */
  public record Named(String name, boolean content, @Nullable String criteria) implements From {}

  /** What a response step lets a caller with a write grant do to a table. */
  public record AllowedWrites(String table, boolean insert, boolean update, boolean delete) {}
}
