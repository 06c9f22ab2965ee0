package rds.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.springframework.util.DigestUtils;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.source.SourceQuery;
import rds.task.Contents;
import rds.task.ServeStep;
import rds.value.Column;
import rds.value.ValueType;

/**
 * Proves that a table's rows are as they were, without reading them into this process. A
 * fingerprint travels as a position that holds only while nothing changes.
 */
public final class Fingerprints {
  /** The position that offers a fingerprint in a description, and asks for one in a request. */
  public static final String ASK = "?";

  /**
   * Some rows of a table.
   *
   * @param table its name in SQL
   * @param select all of its columns, as in {@code SELECT * FROM table WHERE ...}
   * @param columns those of them that matter
   * @param filtered whether the user has written a condition, which may depend on anything
   */
  public record Rows(String table, Query select, List<Column> columns, boolean filtered) {
    /** The same rows under another select list. */
    public Query selecting(String list) {
      String from = select.sql().substring(select.sql().indexOf(" FROM " + table));
      return new Query("SELECT " + list + from, select.parameters());
    }
  }

  /** An engine that can give fingerprints. */
  public interface Provider {
    /** A text that differs once any of these values does. Empty where that is not certain. */
    Optional<String> fingerprint(Session session, Rows rows);
  }

  private Fingerprints() {}

  public static Optional<String> of(Session session, Rows rows) {
    return session.engine() instanceof Provider engine
        ? engine.fingerprint(session, rows)
        : Optional.empty();
  }

  /**
   * The source as it is described: with the offer, if the step names a table and follows no log.
   */
  public static SourceQuery offered(ServeStep step, SourceQuery source) {
    return isOffered(step, source) ? source.at(ASK) : source;
  }

  private static boolean isOffered(ServeStep step, SourceQuery source) {
    return step.follow() == null
        && step.from() instanceof ServeStep.Named
        && source.session().engine() instanceof Provider;
  }

  /**
   * Answers a position within the source's snapshot: all rows for {@link #ASK}, none for the
   * present fingerprint, and otherwise nothing.
   */
  public static Optional<SourceQuery> answer(
      ServeStep step, SourceQuery source, Contents contents, String position) {
    Optional<String> now =
        isOffered(step, source)
            ? of((ServeStep.Named) step.from(), source, contents)
            : Optional.empty();
    return position.equals(ASK)
        ? Optional.of(now.map(source::at).orElse(source))
        : now.filter(position::equals).map(same -> source.at(same).giving(none -> {}));
  }

  /** The query's hash takes in the key of its masks, so a caller cannot test a guess at a value. */
  private static Optional<String> of(ServeStep.Named named, SourceQuery source, Contents contents) {
    Session session = source.session();
    return session
        .locate(named.content() ? contents.resolve(named.name()).table() : named.name())
        .map(
            table ->
                new Rows(table, source.query(), source.readColumns(), named.criteria() != null))
        .flatMap(rows -> of(session, rows))
        .map(own -> DigestUtils.md5Digest((source.hash() + " " + own).getBytes(UTF_8)))
        .map(hash -> Base64.getUrlEncoder().encodeToString(Arrays.copyOf(hash, 9)));
  }

  /** The one text that a query gives, for an engine's fingerprint. */
  public static String text(Session session, Query query) {
    StringBuilder text = new StringBuilder();
    List<ResultColumn> column = ResultColumn.first(List.of(ValueType.of(ValueType.Kind.TEXT)));
    session.scan(query, column, row -> text.append(row.text(0)));
    return text.toString();
  }
}
