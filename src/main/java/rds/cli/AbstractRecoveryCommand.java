package rds.cli;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import rds.site.runs.PendingRun;
import rds.site.runs.Recovery;

/** What {@code undo} and {@code replay} share. */
abstract class AbstractRecoveryCommand extends Subcommand implements Callable<Integer> {
  @Option(
      names = "--db",
      paramLabel = "JDBC_URL",
      description = "Write to this database in place of the run's own.")
  private @Nullable String database;

  @Option(names = "--json", description = "Print the result as one JSON object.")
  private boolean json;

  abstract PendingRun pending(Recovery recovery);

  @Override
  public Integer call() {
    return AbstractRunCommand.perform(this, database, json, site -> pending(site.recovery()));
  }
}
