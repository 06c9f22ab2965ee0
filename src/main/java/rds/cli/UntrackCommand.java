package rds.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import rds.capture.triggers.Tracking;
import rds.report.ReportText;

@Command(name = "untrack", header = "Remove a table's change log and its triggers.")
final class UntrackCommand extends AbstractTrackingCommand {
  @Parameters(paramLabel = "TABLE", arity = "1..*", description = "The tracked tables.")
  private List<String> tables = new ArrayList<>();

  @Override
  void on(Tracking tracking) {
    for (String table : tables) {
      tracking.untrack(table);
      terminal().out().println(ReportText.untracked(table));
    }
  }
}
