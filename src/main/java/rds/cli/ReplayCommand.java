package rds.cli;

import java.util.HashSet;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import rds.site.runs.PendingRun;
import rds.site.runs.Recovery;

@Command(
    name = "replay",
    header = "Bring a restored database up to date from the journal.",
    description =
        "It repeats the runs in order, all or none. Repeating one that the backup already has does no harm.",
    footer = {"", "Example: rds replay --since 30 --skip 41"})
final class ReplayCommand extends AbstractRecoveryCommand {
  @Option(
      names = "--since",
      required = true,
      paramLabel = "RUN",
      description = "The first run to repeat.")
  private long since;

  @Option(names = "--skip", paramLabel = "RUN", split = ",", description = "Leave this run out.")
  private Set<Long> skipped = new HashSet<>();

  @Override
  PendingRun pending(Recovery recovery) {
    return recovery.replay(since, skipped, "command");
  }
}
