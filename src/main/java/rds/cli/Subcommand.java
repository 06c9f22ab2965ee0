package rds.cli;

import java.io.IOException;
import picocli.CommandLine.ParentCommand;
import rds.site.Site;
import rds.site.store.Home;

/** What every command can reach: its terminal and its site. */
abstract class Subcommand {
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @ParentCommand
  private Main main;

  /** Work on an open site. */
  interface Work {
    void on(Site site) throws IOException;
  }

  Terminal terminal() {
    return main.terminal();
  }

  Home home() {
    return main.home();
  }

  Site open() {
    return Site.open(home(), Site.Use.COMMAND);
  }

  void withSite(Work work) throws IOException {
    try (Site site = open()) {
      work.on(site);
    }
  }
}
