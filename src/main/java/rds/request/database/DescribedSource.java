package rds.request.database;

import static java.util.stream.Collectors.toMap;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.TableNames;
import rds.database.schema.TableColumn;
import rds.protocol.ResponseDocument;
import rds.protocol.TaskDescription;
import rds.remote.Download;
import rds.remote.HttpCalls;
import rds.request.context.RunContext;
import rds.request.tables.CopiedTables;
import rds.source.SentSchema;
import rds.source.SentTables;
import rds.source.TableFilter;
import rds.task.PullDatabase;
import rds.task.PullStep;

/**
 * The source of a {@code SyncDatabase}, as it describes its tables.
 *
 * @param url another site's; or for a database, its address, however the task names it
 * @param local by alias, where to read each table of a database
 * @param description the answer of another site, which also describes its rows
 * @param copied what earlier runs have taken from it
 */
record DescribedSource(
    String url,
    SentSchema schema,
    Map<String, PullStep.From> local,
    @Nullable Download description,
    CopiedTables copied) {

  static DescribedSource of(RunContext context, Session target, PullDatabase step) {
    context.progress().begin("Reading the source's schema");
    PullDatabase.From from = step.from();
    if (from == null || context.savedStream() != null) {
      return remote(context, target, step);
    }
    try (Session source = context.databases().source(from.database()).session()) {
      return local(context, source, target, from);
    } catch (DataAccessException e) {
      throw SqlErrors.failure("Reading the schema of " + from.database() + " failed", e);
    }
  }

  private static DescribedSource remote(RunContext context, Session target, PullDatabase step) {
    HttpCalls http = context.http();
    String url = step.rules().feed().url();
    Path saved = context.savedStream();
    if (saved == null && target.dialect().hasLiterals()) {
      http.whenFetching(SentSchema.LITERALS, "1");
    }
    Download answer =
        saved != null
            ? http.open(saved)
            : http.get(
                http.resolve(url), Map.of(TaskDescription.HEADER, "1", SentSchema.HEADER, "1"));
    String root = saved != null ? ResponseDocument.ROOT : TaskDescription.ROOT;
    SentSchema schema =
        answer
            .read(
                in ->
                    ResponseDocument.isAt(in, root)
                        ? SentSchema.read(in)
                        : Optional.<SentSchema>empty())
            .orElseThrow(
                () ->
                    Failure.failed(
                        "%s: %s does not describe a database. Its response task needs a <SyncDatabase> too; or else fetch its rows with <SyncTable>."
                            .formatted(step.rules().place(), saved != null ? saved : url)));
    return new DescribedSource(
        url,
        schema,
        Map.of(),
        saved != null ? null : answer,
        new CopiedTables(context, target, url));
  }

  private static DescribedSource local(
      RunContext context, Session source, Session target, PullDatabase.From from) {
    if (source.engine().equals(target.engine())
        && source.dialect().isSameDatabase(target.dialect())) {
      throw Failure.wrong(
          "The source and the target are the same database, %s. It is never copied onto itself."
              .formatted(target.dialect().location()));
    }
    String url = source.dialect().location();
    CopiedTables copied = new CopiedTables(context, target, url);
    SentTables sent =
        SentTables.of(
            source, from.tables(), (filter, pattern) -> endsDrift(pattern, filter, copied, target));
    List<String> unknown = sent.filter().unknownExclusions();
    from.tables().patterns().exclude().stream()
        .filter(pattern -> !unknown.contains(pattern))
        .forEach(copied::addExclusion);
    Map<String, PullStep.From> local =
        sent.steps().stream()
            .map(rows -> rows.withLiterals(target.dialect().hasLiterals()))
            .collect(
                toMap(rows -> rows.rowAlias(), rows -> new PullStep.From(from.database(), rows)));
    return new DescribedSource(url, sent.schema(), local, null, copied);
  }

  /**
   * Whether a pattern that the source does not know names what was copied and has gone. One that
   * has ever held something back may have lost it by a rename.
   */
  private static boolean endsDrift(
      String pattern, TableFilter filter, CopiedTables copied, Session target) {
    return !copied.hasExclusion(pattern)
        && TableNames.all(target).stream()
            .filter(copied::has)
            .anyMatch(
                table ->
                    filter.names(
                        pattern,
                        table,
                        () ->
                            target.table(table).stream()
                                .flatMap(found -> found.columns().stream())
                                .map(TableColumn::name)
                                .toList()));
  }
}
