package rds.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.manage.Dependents;
import rds.manage.DocumentEdits;
import rds.remote.Credential;
import rds.remote.Remote;
import rds.site.Site;
import rds.site.databases.SiteRemotes;

@Command(
    name = "remote",
    header = "Say what this site presents to other sites.",
    description =
        "A remote is a URL prefix with a credential, which goes nowhere else and stands in no task.",
    synopsisSubcommandLabel = "COMMAND")
final class RemoteCommand extends Subcommand {
  /** How the secret is presented, if not as a bearer token. */
  static final class As {
    @Option(
        names = "--user",
        paramLabel = "USER",
        description = "Send the secret as this user's password, by HTTP Basic.")
    @Nullable String user;

    @Option(
        names = "--header",
        paramLabel = "NAME",
        description = "Send the secret in this header.")
    @Nullable String header;

    @Option(
        names = "--query",
        paramLabel = "NAME",
        description = "Send the secret in this query parameter.")
    @Nullable String query;

    Credential of(String secret) {
      if (user != null) {
        return new Credential.Basic(user, secret);
      }
      return header != null
          ? new Credential.Header(header, secret)
          : new Credential.Query(requireNonNull(query), secret);
    }
  }

  @Command(
      header = "Add a remote, or change the one with this prefix. What is left out stays.",
      footer = {
        "",
        "Examples:",
        "  rds remote add https://hq.example.org/RDSResponder --token-file branch.token --name hq",
        "  rds remote add https://feeds.example.org/ --header X-Api-Key --secret-file -"
      })
  void add(
      @Parameters(
              paramLabel = "URL_PREFIX",
              description = "Covers this scheme, host and port, and whole path segments.")
          String prefix,
      @Option(
              names = {"--token-file", "--password-file", "--secret-file"},
              paramLabel = "FILE",
              description = "The secret, by default sent as a bearer token. - is standard input.")
          @Nullable Path secretFile,
      @ArgGroup @Nullable As as,
      @Option(
              names = "--ca-file",
              paramLabel = "FILE",
              description = "Trust this private CA here (PEM).")
          @Nullable Path ca,
      @Option(
              names = "--name",
              paramLabel = "NAME",
              description = "Lets a task write NAME:?task=x for the prefix.")
          @Nullable String name,
      @Option(
              names = "--plain-http",
              description = "Let the secret go unencrypted to an http: URL on another machine.")
          boolean plainHttp)
      throws IOException {
    try (Site site = open()) {
      Remote remote =
          new Remote(
              SiteRemotes.prefix(prefix),
              name,
              credential(secretFile, as),
              ca == null ? null : terminal().secret(ca));
      Remote old = site.remotes().find(remote.prefix().toString()).orElse(null);
      new DocumentEdits(site).save(old, SiteRemotes.merged(old, remote), plainHttp);
      say("Stored the remote " + remote.prefix() + ".");
    }
  }

  private @Nullable Credential credential(@Nullable Path file, @Nullable As as) throws IOException {
    if (file != null) {
      String secret = terminal().secret(file);
      return as == null ? new Credential.Bearer(secret.strip()) : as.of(secret);
    } else if (as != null) {
      throw Failure.wrong("Give the secret too, with --password-file or --secret-file.");
    }
    return null;
  }

  @Command(header = "List the remotes, without their secrets.")
  void list() {
    try (Site site = open()) {
      table(
          "There is no remote yet. See: rds remote add --help",
          List.of("PREFIX", "NAME", "PRESENTS", "PRIVATE CA"),
          site.remotes().all(),
          each ->
              List.of(
                  each.prefix().toString(),
                  requireNonNullElse(each.name(), ""),
                  Objects.toString(each.credential(), "nothing"),
                  each.trustedCa() == null ? "no" : "yes"));
    }
  }

  @Command(header = "Remove a remote and its secret.")
  void remove(
      @Parameters(paramLabel = "URL_PREFIX|NAME", description = "As the list shows it.")
          String remote) {
    try (Site site = open()) {
      Remote stored = site.remotes().named(remote);
      Dependents.warning(new Dependents(site).ofRemote(stored)).ifPresent(this::note);
      site.remotes().remove(stored);
    }
    say("Removed the remote " + remote + ".");
  }
}
