package rds.request.context;

import static java.util.stream.Collectors.joining;

import com.dynatrace.hash4j.hashing.Hashing;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rds.database.schema.TableColumn;
import rds.merge.plan.MergeTarget;
import rds.task.Field;
import rds.task.MaxDelete;
import rds.task.PullDatabase;
import rds.task.PullStep;
import rds.task.RequestTask;
import rds.task.RunSql;
import rds.task.SendStep;
import rds.task.ServeStep;
import rds.task.ServeStep.AllowedWrites;
import rds.task.xml.Place;

/**
 * The numbers by which a database knows a task's lock and its steps' positions. Positions are
 * stored, so the text that is hashed is a format: it is spelled out here, and stays as it is when
 * the task's records change. Anything new that decides which values a step stores must be appended,
 * and only where the task uses it.
 */
public final class StepIds {
  private StepIds() {}

  /** The number of the database lock that keeps two runs of the task apart. */
  static long lock(RequestTask task) {
    return steps(task).hashCode();
  }

  /** Tells one source of one table from another. */
  public static long position(PullStep step, MergeTarget target) {
    return hash(feed(step.feed()), target.table().sql(), String.valueOf(step.criteria()));
  }

  /** Differs once the task, the source's address or the table's columns have been changed. */
  public static long definition(RequestTask task, URI source, MergeTarget target) {
    return hash(
        steps(task),
        source.toString(),
        list(target.columns(), column -> column.name() + column.declared()));
  }

  /**
   * Identifies the columns that a step has copied. A change of its criteria leaves this as it is.
   */
  public static long columns(PullStep step, MergeTarget target) {
    return columns(step.feed().url(), step.feed().rowAlias(), target.table().sql());
  }

  public static long columns(String source, String alias, String tableSql) {
    return hash(source, alias, tableSql);
  }

  /** Identifies the tables that have been copied from one source. */
  public static long tables(String source) {
    return hash(source, "tables");
  }

  public static long table(String sql) {
    return hash(sql);
  }

  public static long column(TableColumn column) {
    return hash(column.name().toLowerCase(Locale.ROOT));
  }

  /** Names the file with the keys that only the copy has. */
  public static long localOnly(RequestTask task, PullStep step) {
    String table = String.join("\n", step.name(), step.key().toString(), "" + step.criteria());
    return Hashing.xxh3_64().hashCharsToLong(task.database() + "\n" + step.feed() + "\n" + table);
  }

  /** Names the file in which a feed's download waits for the next run. */
  public static long download(RequestTask task, PullStep first, URI source) {
    return hash(task.database(), steps(task), step(first), source.toString());
  }

  private static long hash(String... parts) {
    return Hashing.xxh3_64().hashCharsToLong(list(List.of(parts)));
  }

  private static String steps(RequestTask task) {
    return list(task.steps(), StepIds::step);
  }

  private static String step(RequestTask.Step step) {
    if (step instanceof RunSql sql) {
      return "RunSql[sql=%s, place=%s]".formatted(sql.sql(), place(sql.place()));
    }
    if (step instanceof SendStep send) {
      return "Send[url=%s, rows=%s]".formatted(send.url(), serve(send.rows()));
    }
    if (step instanceof PullDatabase database) {
      return "Database[rules=%s, include=%s, exclude=%s, tables=%s]"
          .formatted(
              step(database.rules()),
              list(database.patterns().include()),
              list(database.patterns().exclude()),
              list(database.tables(), StepIds::step));
    }
    PullStep pull = (PullStep) step;
    return ("Pull[feed=%s, name=%s, content=%s, key=%s, fields=%s, criteria=%s, createTable=%s,"
                + " deleteMissing=%s, skipBadRows=%s, compareEvery=%s, only=%s,"
                + " ownIds=OwnIds[matchOn=%s, writeBack=%s], place=%s]")
            .formatted(
                feed(pull.feed()),
                pull.name(),
                pull.content(),
                list(pull.key()),
                list(pull.fields(), StepIds::field),
                pull.criteria(),
                pull.createTable(),
                unlessNull(pull.deleteMissing(), StepIds::limit),
                pull.skipBadRows(),
                pull.compareEvery(),
                pull.only(),
                list(pull.ownIds().matchOn()),
                pull.ownIds().writeBack().any(),
                place(pull.place()))
        + (pull.exclude().isEmpty() ? "" : " exclude=" + list(pull.exclude()))
        + (pull.ownIds().writeBack().edits() ? " edits" : "");
  }

  private static String feed(PullStep.Feed feed) {
    return "Feed[url=%s, rowAlias=%s, nextPage=%s, allowEmpty=%s]"
        .formatted(feed.url(), feed.rowAlias(), feed.nextPage(), feed.allowEmpty());
  }

  private static String field(Field field) {
    return "Field[name=%s, alias=%s, type=%s, value=%s, format=%s, nullIf=%s, lookup=%s, place=%s]"
        .formatted(
            field.name(),
            field.alias(),
            unlessNull(field.type(), Enum::name),
            unlessNull(field.value(), value -> "Value[text=%s]".formatted(value.text())),
            unlessNull(
                field.format(),
                format ->
                    "Format[pattern=%s, locale=%s]".formatted(format.pattern(), format.locale())),
            list(field.nullIf()),
            unlessNull(
                field.lookup(),
                lookup ->
                    "Lookup[table=%s, match=%s, result=%s, place=%s]"
                        .formatted(
                            lookup.table(),
                            lookup.match(),
                            lookup.result(),
                            place(lookup.place()))),
            place(field.place()));
  }

  private static String limit(MaxDelete limit) {
    if (limit instanceof MaxDelete.Count count) {
      return "Count[rows=" + count.rows() + "]";
    }
    return limit instanceof MaxDelete.Percent share
        ? "Percent[percent=" + share.percent() + "]"
        : "Cautious[]";
  }

  private static String serve(ServeStep serve) {
    return "Serve[from=%s, rowAlias=%s, fields=%s, key=%s, pageSize=%s, follow=%s, allowInsert=%s, place=%s]"
        .formatted(
            from(serve.from()),
            serve.rowAlias(),
            list(serve.fields(), StepIds::field),
            list(serve.key()),
            serve.pageSize(),
            unlessNull(serve.follow(), StepIds::follow),
            unlessNull(serve.allowed(), AllowedWrites::table),
            place(serve.place()));
  }

  private static String from(ServeStep.From from) {
    return from instanceof ServeStep.Named named
        ? "Named[name=%s, content=%s, criteria=%s]"
            .formatted(named.name(), named.content(), named.criteria())
        : "Sql[text=%s]".formatted(((ServeStep.Sql) from).text());
  }

  private static String follow(ServeStep.Follow follow) {
    return follow instanceof ServeStep.Track track
        ? "Track[tables=%s]".formatted(list(track.tables()))
        : "ChangedAt[column=%s]".formatted(((ServeStep.ChangedAt) follow).column());
  }

  private static String place(Place place) {
    return "Line " + place.line() + ", column " + place.column();
  }

  private static <T> String unlessNull(@Nullable T value, Function<T, String> text) {
    return value == null ? "null" : text.apply(value);
  }

  private static String list(List<String> texts) {
    return list(texts, text -> text);
  }

  private static <T> String list(List<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(", ", "[", "]"));
  }
}
