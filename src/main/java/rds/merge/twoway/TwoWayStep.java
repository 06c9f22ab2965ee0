package rds.merge.twoway;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.capture.triggers.LoggedChanges;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.task.PullStep;
import rds.task.RequestTask;

/**
 * What one run knows of a two-way step before its transaction.
 *
 * @param log present if the local table is tracked
 * @param found the table as it was before the run; null if the run makes it, so that it lacks rows
 *     which nobody deleted
 * @param outgoing takes the edits that are to be sent after the commit
 */
public record TwoWayStep(
    PullStep step,
    Permissions permissions,
    @Nullable LoggedChanges log,
    @Nullable Table found,
    Outgoing outgoing) {

  /**
   * Whether the step keeps a base. One that only inserts needs it where nothing else tells a new
   * row from one that the source has deleted, and beside steps that may delete its rows' parents.
   */
  public static boolean applies(PullStep step, Table table, List<RequestTask.Step> task) {
    return step.ownIds().writeBack().any()
        && (keyIsPrimary(step, table)
            || step.feed().wholeDatabase()
            || task.stream()
                .anyMatch(each -> each instanceof PullStep it && it.ownIds().writeBack().edits()));
  }

  /** The primary key of a table whose new rows have no key until the source gives them one. */
  public static Optional<TableColumn> ownId(PullStep step, Table table) {
    return table.primaryKey().size() == 1
            && step.key().size() == 1
            && !keyIsPrimary(step, table)
            && table.column(step.key().get(0)).filter(TableColumn::nullable).isPresent()
        ? table.column(table.primaryKey().get(0))
        : Optional.empty();
  }

  /** The positions of the fields that stand for the source's columns: one for each at most. */
  public static int[] sendable(MergeTarget target) {
    List<@Nullable String> aliases =
        target.synced().stream().<@Nullable String>map(MappedColumn::alias).toList();
    return IntStream.range(0, aliases.size())
        .filter(i -> aliases.get(i) != null && aliases.indexOf(aliases.get(i)) == i)
        .toArray();
  }

  public static String alias(MergeTarget target, int field) {
    return requireNonNull(target.synced().get(field).alias());
  }

  private static boolean keyIsPrimary(PullStep step, Table table) {
    return table.primaryKey().stream()
        .anyMatch(column -> step.key().stream().anyMatch(column::equalsIgnoreCase));
  }
}
