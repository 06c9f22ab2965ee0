package rds.task;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A requester's {@code SyncDatabase}, which becomes a {@link PullStep} for each table.
 *
 * @param rules what holds for every table; it has no name and no key
 * @param tables the rules of single tables. Their fields stand beside the other columns, not in
 *     their place, and their keys may be empty.
 * @param from present if it reads one of the site's own databases
 */
public record PullDatabase(
    PullStep rules, TablePatterns patterns, List<PullStep> tables, @Nullable From from)
    implements RequestTask.Step {

  /** The site's name for a database, and what a response task would say to send it. */
  public record From(String database, ServeDatabase tables) {}
}
