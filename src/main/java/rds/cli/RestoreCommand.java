package rds.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import rds.manage.Backup;

@Command(
    name = "restore",
    header = "Make a site from a backup.",
    description = "The home must not hold a site yet.")
final class RestoreCommand extends Subcommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "What rds backup wrote.")
  private Path file = Path.of("");

  @Override
  public Integer call() throws IOException {
    Backup.restore(file, home());
    say("Restored the site in " + home().folder() + ". Its schedules resume when it serves.");
    return 0;
  }
}
