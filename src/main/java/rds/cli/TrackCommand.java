package rds.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.capture.triggers.Tracking;
import rds.report.ReportText;

@Command(
    name = "track",
    header = "Add a change log to a table, so that <Track> needs no scan.",
    description = "With no table, list those that are tracked. Tracking again mends the triggers.",
    footer = {"", "Example: rds track people"})
final class TrackCommand extends AbstractTrackingCommand {
  @Parameters(paramLabel = "TABLE", arity = "0..*", description = "The tables to track.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      split = ",",
      description = "The columns of the tasks' <Key>, if that is not the primary key.")
  private List<String> key = new ArrayList<>();

  @Override
  void on(Tracking tracking) {
    for (String table : tables) {
      terminal().out().println(ReportText.tracked(tracking.track(table, key)));
    }
    if (tables.isEmpty()) {
      table(
          "No table is tracked. See: rds track --help",
          List.of("TABLE", "KEY", "TRIGGERS"),
          tracking.list(),
          each -> List.of(each.table(), String.join(",", each.key()), each.state()));
    }
  }
}
