package rds.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.capture.log.TrackedTables;
import rds.report.ReportText;

@Command(
    name = "untrack",
    header = "Stop tracking a table, and remove any triggers and change log.")
final class UntrackCommand extends AbstractTrackingCommand {
  @Parameters(paramLabel = "TABLE", arity = "0..*", description = "The tracked tables.")
  private List<String> tables = new ArrayList<>();

  @Option(names = "--all", description = "Untrack every table that is tracked.")
  private boolean all;

  @Override
  void on(TrackedTables tracking) {
    if (all != tables.isEmpty()) {
      throw Failure.wrong("Name the tables to untrack, or give --all.");
    }
    for (String table : all ? tracking.list().stream().map(it -> it.table()).toList() : tables) {
      tracking.untrack(table);
      terminal().out().println(ReportText.untracked(table));
    }
  }
}
