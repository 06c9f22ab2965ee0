package rds.task;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole request document: its steps take effect in order, in one transaction.
 *
 * @param database the site's name for the database; {@code default} unless the document picks one
 */
public record RequestTask(@Nullable String name, String database, List<Step> steps) {
  /** One thing that a requester does. */
  public sealed interface Step permits RunSql, PullStep, PullDatabase, SendStep {}
}
