package rds.request;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import rds.database.RowsRefused;
import rds.feed.Feed;
import rds.merge.Merge;
import rds.merge.WriteTransaction;
import rds.merge.twoway.OneWayChild;
import rds.merge.twoway.TwoWayMerge;
import rds.merge.twoway.TwoWayTable;
import rds.protocol.RowSink;
import rds.remote.GrowingFile;
import rds.task.PullStep;

/**
 * The rows for steps that are merged together: a two-way step's decisions, or else its feed's rows.
 */
final class GroupRows implements Merge.Rows {
  private final List<PreparedStep> steps;
  private final List<PreparedStep> twoWaySteps;
  private final TwoWayMerge twoWay;

  /** The one-way steps, if any stand beside two-way ones. */
  private final Map<PullStep, OneWayChild> children = new LinkedHashMap<>();

  GroupRows(WriteTransaction transaction, List<PreparedStep> steps, boolean commits) {
    this.steps = steps;
    twoWaySteps = steps.stream().filter(step -> step.twoWay() != null).toList();
    twoWay =
        new TwoWayMerge(
            transaction,
            twoWaySteps.stream().map(step -> requireNonNull(step.twoWay())).toList(),
            commits);
  }

  /** Settles what the two-way steps write, send and hold. Called before the merge. */
  void decide(boolean allowDeletes) {
    if (twoWaySteps.isEmpty()) {
      return;
    }
    // Deciding locks rows, after which nothing may wait for the network.
    steps.forEach(step -> step.feed().await());
    steps.stream()
        .filter(step -> step.twoWay() == null)
        .forEach(step -> children.put(step.step(), child(step)));
    twoWay.plan(sinks -> fetch(twoWaySteps, sinks, false), children.values(), allowDeletes);
  }

  @Override
  public void read(int first, List<RowSink> sinks, boolean locking) {
    List<PreparedStep> oneWay = new ArrayList<>();
    List<RowSink> theirs = new ArrayList<>();
    for (int i = 0; i < sinks.size(); i++) {
      PreparedStep step = steps.get(first + i);
      TwoWayTable decided = step.twoWay();
      OneWayChild child = children.get(step.step());
      if (decided != null) {
        decided.feed(sinks.get(i));
      } else {
        oneWay.add(step);
        theirs.add(child == null ? sinks.get(i) : child.guarding(sinks.get(i)));
      }
    }
    fetch(oneWay, theirs, locking);
  }

  /** Called once the merge has written the tables. */
  void storeBases() {
    twoWay.store();
  }

  private static OneWayChild child(PreparedStep step) {
    return new OneWayChild(
        step.step().feed().rowAlias(),
        step.target(),
        step.merge(),
        sink -> step.feed().read(List.of(sink), false));
  }

  /** Reads each feed once, into the sinks of all its steps. */
  private static void fetch(List<PreparedStep> steps, List<RowSink> sinks, boolean locking) {
    Map<Feed, List<RowSink>> byFeed = new LinkedHashMap<>();
    for (int i = 0; i < sinks.size(); i++) {
      byFeed
          .computeIfAbsent(steps.get(i).feed(), any -> new ArrayList<>())
          .addAll(steps.get(i).rows().sinks(sinks.get(i)));
    }
    try {
      byFeed.forEach((feed, its) -> feed.read(its, locking));
    } catch (GrowingFile.Stalled e) {
      throw new RowsRefused("the download has stalled");
    }
  }
}
