package rds.cli;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.Words;
import rds.capture.triggers.Tracking;
import rds.report.ReportText;
import rds.schema.TableDefinition;
import rds.schema.read.SchemaReader;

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

  @Option(names = "--all", description = "Track every table, for <Track>*</Track>.")
  private boolean all;

  @Override
  void on(Tracking tracking) {
    if (all) {
      trackAll(tracking);
      return;
    }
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

  /** A table that cannot be tracked is compared, so it does not keep the others from it. */
  private void trackAll(Tracking tracking) {
    if (!tables.isEmpty() || !key.isEmpty()) {
      throw Failure.wrong("--all takes no table and no --key.");
    }
    List<TableDefinition> found = SchemaReader.of(tracking.session()).read().tables();
    List<String> failures = new ArrayList<>();
    for (TableDefinition table : found) {
      try {
        tracking.track(
            table.name().written(), table.primaryKey().isPresent() ? List.of() : table.key());
      } catch (Failure e) {
        failures.add(e.getMessage());
      }
    }
    say(
        "Tracking %s. Give the response task's <SyncDatabase> a <Track>*</Track>, and run this again for new tables."
            .formatted(Words.count(found.size() - failures.size(), "table")));
    if (!failures.isEmpty()) {
      throw Failure.failed(String.join("\n", failures));
    }
  }
}
