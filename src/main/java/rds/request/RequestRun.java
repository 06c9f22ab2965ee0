package rds.request;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.database.Database;
import rds.database.Session;
import rds.database.WriteConflict;
import rds.merge.WriteTransaction;
import rds.merge.outcome.Outcome;
import rds.merge.plan.Mapping;
import rds.merge.record.Recorder;
import rds.protocol.Dataset;
import rds.remote.HttpCalls;
import rds.request.RunOptions.Mode;
import rds.request.context.StepIds;
import rds.request.fetch.Fetcher;
import rds.request.fetch.RunHints;
import rds.request.tables.Drift;
import rds.request.tables.TargetTables;
import rds.source.SqlStep;
import rds.task.Contents;
import rds.task.PullStep;
import rds.task.RequestTask;
import rds.task.RunSql;
import rds.writeback.WriteBackSteps;

/** One run of a request task: select and fetch rows, apply each step, check, and commit once. */
public final class RequestRun {
  /** What a run works with. */
  public record Setting(
      RequestTask task,
      RunOptions options,
      Progress progress,
      Recorder recorder,
      Contents contents,
      HttpCalls wire,
      Path scratch,
      @Nullable RunHints cues) {
    /** What two runs of the task take turns by, in the database. */
    public long lock() {
      return StepIds.lock(task);
    }

    public Mapping mapping(PullStep step, @Nullable Dataset dataset) {
      return new Mapping(step, contents, dataset, task.steps());
    }
  }

  private final Setting setting;
  private final Mode mode;
  private final WriteBackSteps writeBack;
  private final Drift drift;
  private final List<RequestTask.Step> steps;
  private final Set<String> warnings = new LinkedHashSet<>();
  private final SkippedRows skipped = new SkippedRows();
  private @Nullable RunAttempt attempt;
  private @Nullable RunHints cues;

  RequestRun(Setting setting, TransactionHistory ledger) {
    this.writeBack = new WriteBackSteps(setting, ledger);
    this.drift = new Drift(setting, warnings::add);
    this.setting = setting;
    this.mode = setting.options().mode();
    this.steps =
        setting.task().steps().stream()
            .filter(step -> mode != Mode.VERIFY || step instanceof PullStep)
            .toList();
  }

  void on(Database database) {
    writeBack.settle(database);
    try (WriteTransaction transaction =
        WriteTransaction.open(database, setting.lock(), setting.recorder(), setting.progress())) {
      Session session = transaction.session();
      Map<RunSql, SqlStep> commands = commands(session);
      TargetTables schema = new TargetTables(session, mode, setting.progress(), warnings::add);
      try (Fetcher fetcher = new Fetcher(setting, session, schema, steps, warnings::add)) {
        cues =
            WriteConflict.retry(
                    () -> sync(transaction, schema, fetcher, commands),
                    () -> {
                      restart(transaction);
                      fetcher.forgetSelections();
                    })
                .orElse(null);
      }
      drift.find(session);
    } finally {
      Optional.ofNullable(attempt).ifPresent(RunAttempt::close);
    }
    if (mode == Mode.APPLY) {
      drift.remember(database);
    }
    writeBack.send();
  }

  private Optional<RunHints> sync(
      WriteTransaction transaction,
      TargetTables schema,
      Fetcher fetcher,
      Map<RunSql, SqlStep> commands) {
    while (true) {
      fetcher.fetch();
      attempt = new RunAttempt(setting, transaction, schema, fetcher, drift, warnings::add);
      List<PullStep> insufficient = attempt.apply(steps, commands);
      if (insufficient.isEmpty()) {
        break;
      }
      restart(transaction);
      fetcher.fallBack(insufficient);
    }
    transaction.check();
    writeBack.review(transaction.session());
    if (mode != Mode.APPLY) {
      return Optional.empty();
    }
    Optional<RunHints> next = attempt.savePositions(skipped);
    transaction.commit();
    fetcher.committed();
    return next;
  }

  private void restart(WriteTransaction transaction) {
    requireNonNull(attempt).close();
    attempt = null;
    transaction.restart();
  }

  /** A mistake in any {@code RunSQL} fails the run before a source is asked. */
  private Map<RunSql, SqlStep> commands(Session session) {
    Map<RunSql, SqlStep> commands = new HashMap<>();
    for (RequestTask.Step step : steps) {
      if (step instanceof RunSql sql) {
        commands.put(
            sql, SqlStep.of(sql, session, Map.of(), mode == Mode.APPLY && steps.size() == 1));
      }
    }
    return commands;
  }

  List<Outcome> outcomes() {
    if (attempt == null) {
      return List.of();
    }
    List<Outcome> outcomes = new ArrayList<>();
    attempt
        .outcomes()
        .forEach(
            (step, outcome) ->
                outcomes.add(
                    skipped
                        .judge(step, outcome, writeBack.addTo(step, outcome))
                        .noting(drift.notes(step))));
    outcomes.addAll(attempt.cascaded());
    return outcomes;
  }

  List<String> warnings() {
    return Stream.concat(warnings.stream(), attempt == null ? Stream.empty() : attempt.warnings())
        .toList();
  }

  /** What to wait on, once the run has committed, if any source gave a position. */
  Optional<RunHints> cues() {
    return Optional.ofNullable(cues);
  }
}
