package rds.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.Words;
import rds.report.Json;
import rds.report.ReportText;
import rds.site.Site;
import rds.site.history.RunDetail;
import rds.site.history.RunHistory;
import rds.site.history.RunRecord;
import rds.site.tasks.Document;

@Command(
    name = "runs",
    header = "List recent runs, or show one in full.",
    footer = {"", "Example: rds runs --task People --failed"})
final class RunsCommand extends Subcommand implements Runnable {
  @Parameters(paramLabel = "RUN", arity = "0..1", description = "A run's number.")
  private @Nullable Long number;

  @Option(names = "--task", paramLabel = "NAME", description = "Only this stored task's runs.")
  private @Nullable String task;

  @Option(names = "--failed", description = "Only runs that failed.")
  private boolean failed;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many runs, or changed rows of each kind. By default 20.")
  private int limit = 20;

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Override
  public void run() {
    try (Site site = open()) {
      if (number == null) {
        list(site);
      } else {
        RunDetail run =
            site.runs()
                .detail(number)
                .orElseThrow(() -> Failure.wrong("The history has no run " + number + "."));
        RunText text = new RunText(terminal());
        text.print(run, json);
        if (!json && run.run().undoneBy() != null) {
          say("It was undone by run " + run.run().undoneBy() + ".");
        }
        if (!json) {
          site.journal().changes(number, limit).forEach(text::print);
        }
      }
    }
  }

  private void list(Site site) {
    Long id = task == null ? null : site.documents().named(Document.Kind.REQUEST, task).id();
    List<RunRecord> runs =
        site.runs()
            .list(new RunHistory.Filter(id, failed ? RunRecord.Status.FAILED : null, null, limit));
    if (json) {
      terminal().out().println(Json.history(runs));
    } else {
      table(
          "There is no such run yet.",
          List.of("RUN", "STARTED", "TASK", "KIND", "RESULT", "CHANGED", "TIME", "ERROR"),
          runs,
          RunsCommand::row);
    }
  }

  private static List<String> row(RunRecord run) {
    return List.of(
        Long.toString(run.id()),
        Words.exact(run.started()),
        run.name(),
        ReportText.kind(run),
        run.undoneBy() == null ? Words.lower(run.status()) : "undone",
        Words.number(run.changed()),
        Words.duration(run.millis()),
        Words.shortError(requireNonNullElse(run.error(), "")));
  }
}
