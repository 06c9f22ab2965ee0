package rds.request.select;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import rds.database.Session;
import rds.database.schema.Table;
import rds.merge.base.BaseTable;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.request.context.RunContext;
import rds.request.context.StepIds;
import rds.request.select.RowSelection.Strategy;
import rds.request.tables.TargetTables;
import rds.task.PullStep;
import rds.task.RequestTask;

/** Chooses for each step the fewest rows that a site can be asked for with no risk. */
public final class RowSelector {
  private final RunContext context;
  private final Session session;
  private final TargetTables targets;
  private final EqualTables equalTables;
  private final Map<PullStep, Strategy> fallbacks = new HashMap<>();

  // Rows are chosen before anything is written, so what earlier steps write limits the choice.
  private final Set<PullStep> afterSql = new HashSet<>();
  private final Set<PullStep> afterWrites = new HashSet<>();
  private final Set<PullStep> afterWritesToItsTable = new HashSet<>();

  public RowSelector(RunContext context, Session session, List<RequestTask.Step> steps) {

    this.context = context;
    this.session = session;
    this.targets = new TargetTables(context, session);
    this.equalTables = new EqualTables(context, session);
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
        Optional<Table> table = targets.existing(pull, context.mapping(pull, null));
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
    return !fallbacks.containsKey(step) && !context.verifies();
  }

  /** Whether the step's table has no rows yet, or is still to be made. */
  public boolean isEmpty(PullStep step) {
    return targets
        .existing(step, context.mapping(step, null))
        .filter(table -> session.hasRows(table.sql(), 1))
        .isEmpty();
  }

  public EqualTables equalTables() {
    return equalTables;
  }

  /** The columns and rows that a step needs, and whether it wants their fingerprint too. */
  public record Choice(Collection<String> columns, RowSelection rows, boolean fingerprinted) {}

  /**
   * Chooses a step's columns and rows.
   *
   * @param selective whether the site can send some rows only, and no other step reads them
   * @param room how many more keys the request can name
   */
  public Choice select(PullStep step, Dataset dataset, boolean selective, int room) {
    Mapping mapping = context.mapping(step, dataset);
    Optional<MergeTarget> target =
        (afterSql.contains(step) ? Optional.<Table>empty() : targets.ready(step, mapping))
            .map(table -> mapping.target(session, table, Set.of()));
    RowSelection rows =
        target
            .filter(any -> selective && !afterWritesToItsTable.contains(step))
            .flatMap(ready -> fewest(step, ready, dataset, room))
            .orElse(new RowSelection.All());
    return new Choice(
        target.map(Mapping::aliases).orElseGet(mapping::possibleAliases),
        rows,
        mayFollow(step) && equalTables.wantsFingerprint(step));
  }

  private Optional<RowSelection> fewest(
      PullStep step, MergeTarget target, Dataset dataset, int room) {
    if (step.only() != null) {
      return keys(step, target, room);
    }
    if (context.syncsBothWays(step, target)) {
      return BaseTable.current(session, step, target)
          .flatMap(base -> sinceBase(step, target, dataset, base));
    }
    return changes(step, target, dataset)
        .or(() -> step.ownIds().writeBack().any() ? Optional.empty() : none(step, target, dataset))
        .or(() -> differences(step, target, dataset));
  }

  /**
   * The base must learn of each row that is gone, which a source that follows a date cannot name.
   */
  private Optional<RowSelection> sinceBase(
      PullStep step, MergeTarget target, Dataset dataset, BaseTable base) {
    return (List.of().equals(dataset.key())
            ? Optional.<RowSelection>empty()
            : changes(step, target, dataset))
        .or(() -> none(step, target, dataset))
        .or(
            () ->
                isHashable(step, target)
                    ? Optional.of(
                        new Comparison(
                            context, session, target, dataset, LocalOnlyKeys.none(), false, base))
                    : Optional.empty());
  }

  /** The query of an {@code Only} must see what earlier steps write, so it may have to wait. */
  private Optional<RowSelection> keys(PullStep step, MergeTarget target, int room) {
    return isHashable(step, target) && !afterWrites.contains(step)
        ? OnlyKeys.askedFor(session, target, step, context.scratch(), room)
        : Optional.empty();
  }

  private Optional<RowSelection> changes(PullStep step, MergeTarget target, Dataset dataset) {
    if (!mayFollow(step) || dataset.key() == null || step.looksUpKey() || target.mayFoldKeys()) {
      return Optional.empty();
    }
    StepPosition position = new StepPosition(context, session, step, target);
    return position
        .resume(dataset.key())
        .map(
            since ->
                new ChangedRows(
                    dataset, position, since, new KeyList(target, context.scratch(), true)));
  }

  private Optional<RowSelection> none(PullStep step, MergeTarget target, Dataset dataset) {
    return mayFollow(step) ? equalTables.unchanged(step, target, dataset) : Optional.empty();
  }

  private Optional<RowSelection> differences(PullStep step, MergeTarget target, Dataset dataset) {
    // A table that is found equal needs no work tables, of which a database allows only so many.
    int fewest = step.feed().wholeDatabase() ? 1 : Comparison.FEWEST_ROWS;
    if (!isHashable(step, target) || !session.hasRows(target.covered(), fewest)) {
      return Optional.empty();
    }
    return Optional.of(
        new Comparison(
            context, session, target, dataset, localOnly(step), afterWrites.contains(step), null));
  }

  private boolean isHashable(PullStep step, MergeTarget target) {
    return fallbacks.get(step) != Strategy.ALL_ROWS
        && !target.movesOwnIds()
        && step.fields().stream()
            .allMatch(field -> field.format() == null && field.nullIf().isEmpty());
  }

  private LocalOnlyKeys localOnly(PullStep step) {
    if (step.deleteMissing() != null || context.verifies()) {
      return LocalOnlyKeys.none();
    }
    String file = Long.toHexString(StepIds.localOnly(context.task(), step));
    return LocalOnlyKeys.in(context.scratch().resolve("local-only").resolve(file));
  }
}
