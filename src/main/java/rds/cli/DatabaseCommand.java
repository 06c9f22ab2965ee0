package rds.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Words;
import rds.database.Address;
import rds.manage.Dependents;
import rds.manage.DocumentEdits;
import rds.site.Site;
import rds.site.databases.SiteDatabases;

@Command(
    name = "database",
    header = "Name the databases that this site syncs.",
    description = "A task uses the database \"default\" unless its <Database> names another.",
    synopsisSubcommandLabel = "COMMAND")
final class DatabaseCommand extends Subcommand {
  private static final String NAME = "The name that tasks use.";

  @Command(
      header = "Add a database, or replace the one of this name.",
      description =
          "Drivers for PostgreSQL, MySQL, MariaDB and SQLite are built in. Put any other's jar in the home's drivers folder.",
      footer = {
        "",
        "Example: rds database add default jdbc:postgresql://db/shop --user rds --password-file -"
      })
  void add(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Parameters(paramLabel = "JDBC_URL", description = "It is stored encrypted.") String url,
      @Option(names = "--user", paramLabel = "USER", description = "Who logs in.")
          @Nullable String user,
      @Option(
              names = "--password-file",
              paramLabel = "FILE",
              description = "That user's password. - is standard input.")
          @Nullable Path password)
      throws IOException {
    Address address = new Address(url, user, password == null ? null : terminal().secret(password));
    withSite(site -> new DocumentEdits(site).put(name, address));
    SiteDatabases.missingFile(url)
        .ifPresent(
            file ->
                note("There is no file " + file + " yet. The first task to use it creates it."));
    say(
        "Stored the database \"%s\". Try it with: rds database test %s"
            .formatted(name, Words.shell(name)));
  }

  @Command(header = "Connect to a database, and say what answers.")
  void test(@Parameters(paramLabel = "NAME", description = NAME) String name) {
    withSite(site -> say("Connected: " + site.databases().test(name) + "."));
  }

  @Command(header = "List the databases, without their passwords or URL settings.")
  void list() {
    try (Site site = open()) {
      table(
          "",
          List.of("NAME", "URL", "USER"),
          site.databases().list(),
          each ->
              List.of(
                  each.name(),
                  each.address().toString(),
                  requireNonNullElse(each.address().user(), "")));
    }
  }

  @Command(header = "Forget a database. Its tables stay as they are.")
  void remove(@Parameters(paramLabel = "NAME", description = NAME) String name) {
    try (Site site = open()) {
      Dependents.warning(new Dependents(site).ofDatabase(name)).ifPresent(this::note);
      site.databases().remove(name);
    }
    say("Removed the database \"" + name + "\".");
  }
}
