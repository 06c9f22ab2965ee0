package rds.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.Words;
import rds.capture.log.TrackedTables;
import rds.capture.triggers.Tracking;
import rds.report.ReportText;
import rds.schema.TableDefinition;
import rds.schema.read.SchemaReader;

@Command(
    name = "track",
    header = "Log the changes to a table, so that <Track> needs no scan.",
    description = "With no table, list those that are tracked. Tracking again mends the triggers.",
    footer = {"", "Example: rds track people --by log"})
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

  @Option(
      names = "--by",
      paramLabel = "triggers|log",
      description =
          "With log, read PostgreSQL's WAL or the binary log of MySQL or MariaDB, and add nothing"
              + " to the database. By default as the table is tracked now, or else by triggers.")
  private @Nullable String by;

  @Override
  void on(TrackedTables tracking) {
    Tracking.By kind = by == null ? null : Tracking.By.named(by);
    if (all) {
      trackAll(tracking, kind);
      return;
    }
    for (String table : tables) {
      terminal().out().println(ReportText.tracked(tracking.track(table, key, kind)));
    }
    if (tables.isEmpty()) {
      table(
          "No table is tracked. See: rds track --help",
          List.of("TABLE", "KEY", "BY", "STATE"),
          tracking.list(),
          each ->
              List.of(each.table(), String.join(",", each.key()), each.by().word(), each.state()));
    }
  }

  /** A table that cannot be tracked is compared, so it does not keep the others from it. */
  private void trackAll(TrackedTables tracking, Tracking.@Nullable By kind) {
    if (!tables.isEmpty() || !key.isEmpty()) {
      throw Failure.wrong("--all takes no table and no --key.");
    }
    if (kind == Tracking.By.LOG) {
      tracking.requireLog();
    }
    List<TableDefinition> found = SchemaReader.of(tracking.session()).read().tables();
    List<String> failures = new ArrayList<>();
    for (TableDefinition table : found) {
      try {
        tracking.track(
            table.name().written(), table.primaryKey().isPresent() ? List.of() : table.key(), kind);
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
