package rds.cli;

import picocli.CommandLine.Option;
import rds.capture.triggers.Tracking;
import rds.database.Session;
import rds.site.Site;
import rds.site.databases.SiteDatabases;

/** What {@code track} and {@code untrack} share. */
abstract class AbstractTrackingCommand extends Subcommand implements Runnable {
  @Option(
      names = "--db",
      paramLabel = "JDBC_URL|NAME",
      description = "The table's database. By default the site's own default.")
  private String database = SiteDatabases.DEFAULT;

  abstract void on(Tracking tracking);

  @Override
  public void run() {
    boolean url = database.contains(":");
    try (Site site = open(url ? database : null);
        Session session =
            site.databases().named(url ? SiteDatabases.DEFAULT : database).session()) {
      on(new Tracking(session));
    }
  }
}
