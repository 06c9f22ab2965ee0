package rds.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import rds.site.runs.PendingRun;
import rds.site.runs.Recovery;

@Command(
    name = "undo",
    header = "Reverse a run's changes, and pause its task.",
    description =
        "It refuses if those rows have changed since. An undo is a run too, and can be undone.",
    footer = {"", "Example: rds undo 41"})
final class UndoCommand extends AbstractRecoveryCommand {
  @Parameters(paramLabel = "RUN", description = "A run's number.")
  private long run;

  @Override
  PendingRun pending(Recovery recovery) {
    return recovery.undo(run, "command");
  }
}
