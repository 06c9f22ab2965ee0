package rds.request;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.database.Database;
import rds.database.Session;
import rds.database.WriteConflict;
import rds.merge.WriteTransaction;
import rds.merge.outcome.Outcome;
import rds.merge.record.Recorder;
import rds.request.context.RunContext;
import rds.request.database.DatabaseSteps;
import rds.request.fetch.Fetcher;
import rds.request.fetch.RunHints;
import rds.request.tables.Drift;
import rds.source.SqlStep;
import rds.task.PullStep;
import rds.task.RequestTask;
import rds.task.RunSql;
import rds.writeback.WriteBackContext;
import rds.writeback.WriteBackHistory;
import rds.writeback.WriteBackSteps;

/** One run of a request task. */
final class RequestRun {
  private final RunOptions options;
  private final DatabaseSteps databases = new DatabaseSteps();
  private final WriteBackSteps writeBack = new WriteBackSteps();
  private final SkippedRows skipped = new SkippedRows();
  private final Drift drift;
  private RunContext context;
  private @Nullable RunAttempt attempt;

  RequestRun(RunContext context, RunOptions options) {
    this.options = options;
    this.drift = new Drift(context);
    this.context =
        context.with(
            context.steps().stream()
                .filter(step -> !(context.verifies() && step instanceof RunSql))
                .toList());
  }

  /** Does the run, given the hints that the last one left, and gives those for the next. */
  Optional<RunHints> on(
      Database database, Recorder recorder, WriteBackHistory history, @Nullable RunHints last) {
    context = context.with(databases.expand(context, database, options.keepsRows()));
    try (writeBack) {
      settleWriteBack(database, history);
      Optional<RunHints> next = pull(database, recorder, last);
      if (!context.commits() || context.savedStream() != null) {
        return next;
      }
      writeBack.send();
      return RunHints.watching(next, writeBack.probes(), writeBack.isWatched());
    }
  }

  private Optional<RunHints> pull(Database database, Recorder recorder, @Nullable RunHints last) {
    Optional<RunHints> next;
    try (WriteTransaction transaction =
        WriteTransaction.open(database, context.lock(), recorder, context.progress())) {
      next = syncWithRetries(transaction, last);
      drift.find(transaction.session());
    } finally {
      Optional.ofNullable(attempt).ifPresent(RunAttempt::close);
    }
    databases.finish(database);
    if (context.commits()) {
      drift.remember(database);
    }
    return next;
  }

  private Optional<RunHints> sync(
      WriteTransaction transaction, Fetcher fetcher, Map<RunSql, SqlStep> commands) {
    while (true) {
      fetcher.chooseRowsAndFetch();
      attempt = new RunAttempt(context, transaction, fetcher, drift, writeBack);
      attempt.plan(databases);
      List<PullStep> insufficient = attempt.apply(commands, options.allowDeletes());
      if (insufficient.isEmpty()) {

        writeBack.check(transaction.session());
        return context.commits() ? attempt.commit(skipped) : Optional.empty();
      }
      restart(transaction);
      fetcher.fallBack(insufficient);
    }
  }

  /** Starts again, from the choice of rows, if another writer changes the same rows meanwhile. */
  private Optional<RunHints> syncWithRetries(
      WriteTransaction transaction, @Nullable RunHints last) {
    Map<RunSql, SqlStep> commands = commands(transaction.session());
    try (Fetcher fetcher =
        new Fetcher(context, transaction.session(), databases.descriptions(), last)) {
      return WriteConflict.retry(
          () -> sync(transaction, fetcher, commands),
          () -> {
            restart(transaction);
            fetcher.forgetSelections();
          });
    }
  }

  private void settleWriteBack(Database database, WriteBackHistory history) {
    if (!context.verifies()) {
      writeBack.open(
          new WriteBackContext(
              context.task(),
              context.steps(),
              context.commits(),
              database,
              context.lock(),
              history,
              context.progress(),
              context.contents(),
              context.http(),
              context.scratch()));
    }
    if (context.savedStream() == null) {
      writeBack.settle();
    }
  }

  private void restart(WriteTransaction transaction) {
    requireNonNull(attempt).close();
    attempt = null;
    transaction.restart();
  }

  /** A mistake in any {@code RunSQL} fails the run before a source is asked. */
  private Map<RunSql, SqlStep> commands(Session session) {
    Map<RunSql, SqlStep> commands = new HashMap<>();
    for (RequestTask.Step step : context.steps()) {
      if (step instanceof RunSql sql) {
        commands.put(
            sql,
            SqlStep.of(
                sql, session, Map.of(), context.commits() && context.task().steps().size() == 1));
      }
    }
    return commands;
  }

  List<Outcome> outcomes() {
    if (attempt == null) {
      return List.of();
    }
    List<Outcome> outcomes = new ArrayList<>();
    for (Map.Entry<PullStep, Outcome> merged : attempt.outcomes().entrySet()) {
      PullStep step = merged.getKey();
      Outcome whole = writeBack.addTo(step, merged.getValue());
      outcomes.add(skipped.check(step, merged.getValue(), whole).noting(drift.notes(step)));
    }
    outcomes.addAll(attempt.cascaded());
    outcomes.addAll(databases.drift());
    return outcomes;
  }

  /** Those of the merges, which count only for the last attempt. */
  Stream<String> warnings() {
    return attempt == null ? Stream.empty() : attempt.warnings();
  }
}
