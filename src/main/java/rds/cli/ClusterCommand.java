package rds.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Words;
import rds.database.Address;
import rds.manage.ClusterSetup;
import rds.site.Site;
import rds.site.cluster.Cluster;

@Command(
    name = "cluster",
    header = "Run one site on several nodes.",
    description = "The nodes share a store in PostgreSQL. Each has a home of its own.",
    synopsisSubcommandLabel = "COMMAND")
final class ClusterCommand extends Subcommand {
  /** Where the store is. */
  static final class Login {
    @Parameters(paramLabel = "JDBC_URL", description = "The PostgreSQL database of the store.")
    private String url = "";

    @Option(names = "--user", paramLabel = "USER", description = "Who logs in.")
    private @Nullable String user;

    @Option(
        names = "--password-file",
        paramLabel = "FILE",
        description = "That user's password. - is standard input.")
    private @Nullable Path password;

    Address address(Terminal terminal) throws IOException {
      return new Address(url.strip(), user, password == null ? null : terminal.secret(password));
    }
  }

  @Command(
      header = "Move this site's store and journal to PostgreSQL, as the first node of a cluster.",
      description = "Stop the site first. The store gets a schema of its own, rds_store.",
      footer = {
        "",
        "Example: rds cluster create jdbc:postgresql://db/rds --user rds --password-file -"
      })
  void create(@Mixin Login login) throws IOException, SQLException {
    Address address = login.address(terminal());
    Path old = ClusterSetup.create(home(), address);
    say(
        """
            Moved the site to %s. Its old store and journal are in %s, which you can delete.
            To add a node, copy %s there, and run: rds cluster join JDBC_URL --key-file secret.key"""
            .formatted(address, old, home().key()));
  }

  @Command(
      header = "Make a new home a node of a cluster, or give a node its store's new address.",
      footer = {"", "Example: rds cluster join jdbc:postgresql://db/rds --key-file secret.key"})
  void join(
      @Mixin Login login,
      @Option(
              names = "--key-file",
              paramLabel = "FILE",
              description = "A copy of secret.key from another node's home. - is standard input.")
          @Nullable Path key)
      throws IOException {
    ClusterSetup.join(home(), login.address(terminal()), key == null ? null : terminal().read(key));
    say(home().folder() + " is a node of the cluster. Start it with: rds serve");
  }

  @Command(header = "List the nodes that serve, and those that have died.")
  void nodes() {
    try (Site site = open()) {
      table(
          site.cluster().isPresent()
              ? "No node is serving. Start one with: rds serve"
              : "This site is no cluster. To make it one: rds cluster create",
          List.of("NODE", "STATE", "STARTED", "RUNS", "URL"),
          site.cluster().map(Cluster::nodes).orElse(List.of()),
          ClusterCommand::row);
    }
  }

  private static List<String> row(Cluster.Node node) {
    return List.of(
        node.name(),
        node.up() ? "up" : "down",
        Words.when(node.started()),
        Long.toString(node.running()),
        requireNonNullElse(node.url(), "-"));
  }
}
