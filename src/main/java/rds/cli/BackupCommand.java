package rds.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import rds.manage.Backup;

@Command(
    name = "backup",
    header = "Save the site in one file, even while it serves.",
    description =
        "It holds the store, the built-in database, the journal, the drivers and the key to the site's secrets, so keep it private."
            + " Other databases are not in it.")
final class BackupCommand extends Subcommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE",
      description = "A zip file, which is replaced only by a whole backup.")
  private Path file = Path.of("");

  @Override
  public Integer call() throws IOException, SQLException {
    Backup.write(home(), file);
    say(
        "Saved %s in %s. To bring it back: rds restore FILE --home DIR"
            .formatted(home().folder(), file));
    return 0;
  }
}
