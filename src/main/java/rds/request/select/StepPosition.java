package rds.request.select;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import rds.capture.PositionTable;
import rds.capture.PositionTable.Position;
import rds.database.Catalog;
import rds.database.Session;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.request.context.RunContext;
import rds.request.context.StepIds;
import rds.task.PullStep;

/** One step's use of positions, with a source that gives them. */
public final class StepPosition {
  private final Session session;
  private final PullStep step;
  private final MergeTarget target;
  private final PositionTable positions;
  private final long id;
  private final long definition;
  private final long task;
  private @Nullable Position from;

  public StepPosition(RunContext context, Session session, PullStep step, MergeTarget target) {
    this.session = session;
    this.step = step;
    this.target = target;
    this.positions = new PositionTable(session);
    this.id = StepIds.position(step, target);
    this.definition =
        StepIds.definition(context.task(), context.http().resolve(step.feed().url()), target);
    // A position says nothing of a table that has replaced the one it was saved for.
    this.task =
        definition + session.catalog().incarnation(Catalog.Name.of(target.table())).hashCode();
  }

  /** The position to ask from, unless all rows must be compared. */
  Optional<String> resume(List<String> sourceKey) {
    Set<String> key =
        target.fields().stream()
            .limit(target.keys())
            .map(MappedColumn::alias)
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    // By another key, the source could not say which local rows are gone.
    boolean sameKey = sourceKey.isEmpty() || key.equals(Set.copyOf(sourceKey));
    // A table with no key can use only the news that nothing has changed, which is all that a
    // database's log gives for it. A date would bring changed rows, and leave their old versions.
    if (sameKey && (!target.isKeyless() || step.feed().wholeDatabase())) {
      Instant now = Instant.now();
      from =
          positions
              .find(id)
              // The first release saved the definition alone.
              .filter(kept -> kept.task() == task || kept.task() == definition)
              .filter(kept -> !kept.compared().isAfter(now))
              .filter(kept -> kept.compared().plus(step.compareEvery()).isAfter(now))
              // Someone may have emptied the table, or dropped it and made it again.
              .filter(kept -> session.hasRows(target.covered(), 1))
              .orElse(null);
    }
    return Optional.ofNullable(from).map(Position::value);
  }

  /** For rows that came with no position: the stored one no longer describes the table. */
  public void forget() {
    positions.forget(id);
  }

  /**
   * Sees that the next run meets the skipped rows again. Like {@link #reached}, it says when the
   * next comparison is due.
   *
   * @param changed whether other rows were written. The old position then no longer describes the
   *     table, and a source that is restored to that position would never correct them.
   */
  public Instant stay(boolean changed) {
    if (from == null || changed) {
      forget();
    }
    return (from == null ? Instant.now() : from.compared()).plus(step.compareEvery());
  }

  /** Saves where the rows have brought the step, and says when its next comparison is due. */
  public Instant reached(String value) {
    Position next = new Position(id, task, value, from == null ? Instant.now() : from.compared());
    if (!next.equals(from)) {
      positions.save(target.table(), next);
    }
    return next.compared().plus(step.compareEvery());
  }
}
