package rds.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import rds.request.RunOptions;
import rds.request.RunOptions.Mode;

@Command(
    name = "run",
    header = "Run a request task once.",
    description = "It needs no server. All steps take effect together, or none does.",
    footer = {"", "Example: rds run people.xml --db jdbc:sqlite:copy.db --dry-run"})
final class RunCommand extends AbstractRunCommand {
  @Option(
      names = "--from",
      paramLabel = "FILE",
      description = "Read a saved stream in place of the URL.")
  private @Nullable Path from;

  @Option(
      names = "--dry-run",
      description = "Show what would change, with sample rows, and change nothing.")
  private boolean dryRun;

  @Option(
      names = "--allow-deletes",
      description = "Delete more rows than MaxDelete allows, this once.")
  private boolean allowDeletes;

  @Override
  RunOptions options() {
    return new RunOptions(dryRun ? Mode.DRY_RUN : Mode.APPLY, from, allowDeletes);
  }
}
