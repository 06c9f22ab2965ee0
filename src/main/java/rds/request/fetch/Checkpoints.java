package rds.request.fetch;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import rds.capture.PositionTable;
import rds.database.Session;
import rds.feed.Feed;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.request.RequestRun;
import rds.request.RunOptions;
import rds.request.select.ChangedRows;
import rds.request.select.RowSelection;
import rds.request.select.StepPosition;
import rds.task.PullStep;

/** Saves the positions that a run's sources give, in the transaction that stores their rows. */
public final class Checkpoints {
  /** How often a live task runs for the sake of a step that cannot be waited for. */
  private static final Duration UNWATCHED = Duration.ofMinutes(1);

  private final RequestRun.Setting setting;
  private final Session session;
  private final Consumer<String> warnings;
  private final Map<Feed, List<PullStep>> steps = new LinkedHashMap<>();
  private final Map<PullStep, StepPosition> following = new HashMap<>();
  private final Set<PullStep> followed = new HashSet<>();

  public Checkpoints(RequestRun.Setting setting, Session session, Consumer<String> warnings) {
    this.setting = setting;
    this.session = session;
    this.warnings = warnings;
  }

  /** Belongs with the step's DDL. */
  public void prepare(PullStep step, MergeTarget target, Feed feed, RowSelection rows) {
    steps.computeIfAbsent(feed, any -> new ArrayList<>()).add(step);
    if (setting.options().mode() != RunOptions.Mode.APPLY || step.only() != null) {
      return;
    }
    if (rows instanceof ChangedRows changes) {
      following.put(step, changes.following());
      followed.add(step);
    } else if (feed.dataset(step).map(Dataset::key).isPresent()) {
      new PositionTable(session).prepare();
      following.put(step, new StepPosition(setting, session, step, target));
    } else if (setting.options().from() != null) {
      // The file's rows are of no known time.
      new PositionTable(session).forget(target.table());
    }
  }

  /** Writes the new positions, for the run to commit. Empty if there is nothing to wait on. */
  public Optional<RunHints> save(Predicate<PullStep> skippedRows) {
    List<RunHints.Cue> sources = new ArrayList<>();
    List<Instant> due = new ArrayList<>();
    steps.forEach(
        (feed, its) -> {
          for (PullStep step : its) {
            // No source can say when there are new rows here.
            due.add(
                save(step, feed, skippedRows.test(step))
                    .filter(any -> !step.compareEvery().isZero() && !step.ownIds().writeBack())
                    .orElse(Instant.now().plus(UNWATCHED)));
          }
          if (feed instanceof SiteFeed site) {
            site.cue(setting.wire().resolve(its.get(0).feed().url()), followed.containsAll(its))
                .ifPresent(sources::add);
          }
        });
    return sources.isEmpty()
        ? Optional.empty()
        : Optional.of(new RunHints(sources, Collections.min(due)));
  }

  private Optional<Instant> save(PullStep step, Feed feed, boolean skippedRows) {
    StepPosition its = following.get(step);
    if (its == null) {
      return Optional.empty();
    }
    Optional<String> position = feed.head(step).map(Dataset::position);
    Optional<String> reason = feed.head(step).map(Dataset::unfollowed);
    if (reason.isPresent()) {
      warnings.accept(step.name() + " is compared in full, because at the source " + reason.get());
    } else if (position.isEmpty()) {
      // An older source gives no reason.
      warnings.accept(
          "The source's <Track> names a table with no working change log, so all rows are compared. Its admin can run: rds track TABLE");
    }
    if (position.isEmpty()) {
      its.forget();
    }
    return position.map(value -> skippedRows ? its.stay() : its.reached(value));
  }
}
