package rds.cli;

import java.util.ResourceBundle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import rds.site.store.Home;

/** The options and the terminal that every command has. */
@Command(
    name = "rds",
    header = "Remote Data Sync keeps database tables in step between sites, over HTTP.",
    versionProvider = RootCommand.Release.class,
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Begin with: rds demo. For more on a command: rds COMMAND --help",
      "",
      "Exit status: 0 done; 1 failed, and no local table changed; 2 wrong task or call; 3 done,"
          + " but rows were skipped or verify found differences."
    })
final class RootCommand {
  @Option(
      names = "--home",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "The site's folder. By default $RDS_HOME, or else ~/.rds.")
  private @Nullable String home;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the release.")
  boolean version;

  /** The build writes the release into a resource. */
  static final class Release implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "rds " + ResourceBundle.getBundle("rds.cli.release").getString("version")
      };
    }
  }

  final Terminal terminal;

  RootCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  Home home() {
    return Home.chosen(home == null ? System.getenv("RDS_HOME") : home);
  }
}
