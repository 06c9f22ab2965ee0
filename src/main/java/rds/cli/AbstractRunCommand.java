package rds.cli;

import java.io.File;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.Progress;
import rds.report.Json;
import rds.request.RunOptions;
import rds.site.Site;
import rds.site.history.RunDetail;
import rds.site.history.RunRecord;
import rds.site.runs.PendingRun;
import rds.site.runs.RunRequest;
import rds.site.store.FailureText;
import rds.site.tasks.Document;

/** What {@code run} and {@code verify} share. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class AbstractRunCommand extends Subcommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE|NAME",
      description = "A request task: a file, - for standard input, or a stored task's name.")
  private String task;

  @Option(
      names = "--db",
      paramLabel = "JDBC_URL",
      description = "Use this database in place of the task's own.")
  private @Nullable String database;

  @Option(names = "--json", description = "Print the result as one JSON object.")
  private boolean json;

  abstract RunOptions options();

  @Override
  public Integer call() {
    return perform(this, database, json, site -> site.runner().pending(request(site)));
  }

  /** Finds what a command is to run. */
  interface Choice {
    PendingRun on(Site site) throws IOException;
  }

  /** Makes one run, prints it, and answers the exit status. */
  static int perform(Subcommand command, @Nullable String database, boolean json, Choice choice) {
    Terminal terminal = command.terminal();
    try (Site site = command.open(database)) {
      RunDetail detail = run(site, choice.on(site), terminal);
      new RunText(terminal).print(detail, json);
      RunRecord run = detail.run();
      Failure failure = run.failure();
      if (failure != null) {
        return run.status() == RunRecord.Status.FAILED ? exitStatus(failure) : 1;
      }
      return run.status() == RunRecord.Status.PARTIAL ? 3 : 0;
    } catch (IOException | RuntimeException e) {
      Failure failure = FailureText.explain(e);
      if (json) {
        terminal.out().println(Json.refusal(failure));
      }
      throw failure;
    }
  }

  @SuppressWarnings("try") // The progress line works by itself.
  private static RunDetail run(Site site, PendingRun pending, Terminal terminal) {
    Progress progress = new Progress();
    // Ctrl-C rolls the run back, and the history says so.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> site.runner().stop(Duration.ZERO)));
    try (ProgressLine line = new ProgressLine(terminal, progress)) {
      return site.runner().run(pending, progress);
    }
  }

  private RunRequest request(Site site) throws IOException {
    File file = new File(task);
    if (task.equals("-") || (file.exists() && !file.isDirectory())) {
      String name =
          task.equals("-")
              ? "standard input"
              : file.toPath().toAbsolutePath().normalize().toString();
      return new RunRequest(null, name, terminal().xml(file.toPath()), options(), "command");
    }
    if (task.matches("(?i).*(/.*|\\.xml)")
        && site.documents().find(Document.Kind.REQUEST, task).isEmpty()) {
      throw new NoSuchFileException(task);
    }
    Document stored = site.documents().named(Document.Kind.REQUEST, task);
    // A run on another database says nothing about the task's health.
    return new RunRequest(
        database == null ? stored.id() : null, stored.name(), stored.xml(), options(), "command");
  }
}
