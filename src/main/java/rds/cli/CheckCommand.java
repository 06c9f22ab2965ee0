package rds.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.site.store.FailureText;
import rds.site.tasks.Document;
import rds.task.TaskXml;

@Command(
    name = "check",
    header = "Check task and content XML.",
    description =
        "Names each file's first mistake, with its line, column and cure. It opens no database.")
final class CheckCommand extends Subcommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", arity = "1..*", description = "- is standard input.")
  private List<Path> files = new ArrayList<>();

  @Override
  public Integer call() {
    int status = 0;
    for (Path file : files) {
      try {
        Document.Kind kind = Document.Kind.valueOf(TaskXml.check(terminal().xml(file)).name());
        say(file + ": a valid " + kind.noun());
      } catch (IOException | Failure e) {
        note(file + ": " + FailureText.explain(e).getMessage());
        status = 2;
      }
    }
    return status;
  }
}
