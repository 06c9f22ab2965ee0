package rds.request.select;

import com.dynatrace.hash4j.hashing.Hashing;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import rds.database.Session;
import rds.database.schema.Table;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.request.RequestRun;
import rds.request.RunOptions.Mode;
import rds.request.fetch.SiteFeed;
import rds.request.select.RowSelection.Strategy;
import rds.request.tables.TargetTables;
import rds.task.PullStep;
import rds.task.RequestTask;

/** Chooses for each step the fewest rows that a site can be asked for with no risk. */
public final class RowSelector {
  private final RequestRun.Setting setting;
  private final Session session;
  private final TargetTables schema;
  private final Map<PullStep, Strategy> fallbacks = new HashMap<>();

  // Rows are selected before anything is written, so what earlier steps will write limits the
  // choice.
  private final Set<PullStep> afterSql = new HashSet<>();
  private final Set<PullStep> afterWrites = new HashSet<>();
  private final Set<PullStep> afterWritesToItsTable = new HashSet<>();

  public RowSelector(
      RequestRun.Setting setting,
      Session session,
      TargetTables schema,
      List<RequestTask.Step> steps) {
    this.setting = setting;
    this.session = session;
    this.schema = schema;
    Set<String> written = new HashSet<>();
    boolean ranSql = false;
    for (RequestTask.Step step : steps) {
      if (!(step instanceof PullStep pull)) {
        ranSql = true;
      } else if (ranSql) {
        afterSql.add(pull);
      } else {
        if (!written.isEmpty()) {
          afterWrites.add(pull);
        }
        Optional<Table> table = schema.existing(pull, setting.mapping(pull, null));
        if (table.isPresent() && !written.add(table.get().sql())) {
          afterWritesToItsTable.add(pull);
        }
      }
    }
  }

  /** For the rest of the run, the step asks for no less than this. */
  public void fallBack(PullStep step, Strategy strategy) {
    fallbacks.put(step, strategy);
  }

  public boolean mayFollow(PullStep step) {
    return !fallbacks.containsKey(step) && setting.options().mode() != Mode.VERIFY;
  }

  /**
   * Tells the site's feed which columns and rows the step needs.
   *
   * @param alone whether no other step reads its dataset from this feed
   */
  public RowSelection select(PullStep step, SiteFeed site, boolean alone) {
    Dataset dataset = site.datasetOf(step);
    Mapping mapping = setting.mapping(step, dataset);
    Optional<MergeTarget> target =
        (afterSql.contains(step) ? Optional.<Table>empty() : schema.ready(step, mapping))
            .map(table -> mapping.target(session, table, Set.of()));
    RowSelection rows =
        target
            .filter(any -> alone && site.description().compares())
            .filter(any -> !afterWritesToItsTable.contains(step))
            .flatMap(
                ready ->
                    step.only() != null
                        ? keys(step, ready, site.room())
                        : changes(step, ready, dataset).or(() -> differences(step, ready, dataset)))
            .orElse(new RowSelection.All());
    site.need(step, target.map(Mapping::aliases).orElseGet(mapping::possibleAliases), rows);
    return rows;
  }

  /** The query of an {@code Only} must see what earlier steps write, so it may have to wait. */
  private Optional<RowSelection> keys(PullStep step, MergeTarget target, int room) {
    return isHashable(step, target) && !afterWrites.contains(step)
        ? OnlyKeys.askedFor(session, target, step, setting.scratch(), room)
        : Optional.empty();
  }

  private Optional<RowSelection> changes(PullStep step, MergeTarget target, Dataset dataset) {
    if (!mayFollow(step) || dataset.key() == null || step.looksUpKey() || target.mayFoldKeys()) {
      return Optional.empty();
    }
    StepPosition following = new StepPosition(setting, session, step, target);
    return following
        .resume(session, dataset.key())
        .map(since -> new ChangedRows(dataset, following, since, target, setting.scratch()));
  }

  private Optional<RowSelection> differences(PullStep step, MergeTarget target, Dataset dataset) {
    if (!isHashable(step, target) || !session.hasRows(target.covered(), Comparison.FEWEST_ROWS)) {
      return Optional.empty();
    }
    return Optional.of(
        new Comparison(
                session, target, dataset, localOnly(step), setting.scratch(), setting.progress())
            .after(afterWrites.contains(step)));
  }

  private boolean isHashable(PullStep step, MergeTarget target) {
    return fallbacks.get(step) != Strategy.ALL_ROWS
        && !target.movesOwnIds()
        && step.fields().stream()
            .allMatch(field -> field.format() == null && field.nullIf().isEmpty());
  }

  private LocalOnlyKeys localOnly(PullStep step) {
    if (step.deleteMissing() != null || setting.options().mode() == Mode.VERIFY) {
      return LocalOnlyKeys.none();
    }
    String identity =
        String.join(
            "\n",
            setting.task().database(),
            step.feed().toString(),
            step.name(),
            step.key().toString(),
            String.valueOf(step.criteria()));
    return LocalOnlyKeys.in(
        setting
            .scratch()
            .resolve("local-only")
            .resolve(Long.toHexString(Hashing.xxh3_64().hashCharsToLong(identity))));
  }
}
