package rds.cli;

import picocli.CommandLine.Option;
import rds.capture.log.TrackedTables;
import rds.site.Site;
import rds.site.databases.SiteDatabases;

/** What {@code track} and {@code untrack} share. */
abstract class AbstractTrackingCommand extends Subcommand implements Runnable {
  @Option(
      names = "--db",
      paramLabel = "JDBC_URL|NAME",
      description = "The table's database. By default the site's own default.")
  private String database = SiteDatabases.DEFAULT;

  abstract void on(TrackedTables tracking);

  @Override
  public void run() {
    boolean url = database.contains(":");
    try (Site site = open(url ? database : null)) {
      site.databases()
          .tracking(
              url ? SiteDatabases.DEFAULT : database,
              tracking -> {
                on(tracking);
                return true;
              });
    }
  }
}
