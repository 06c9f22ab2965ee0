package rds.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.Progress;
import rds.Words;
import rds.report.Json;
import rds.request.Report;
import rds.request.RunOptions;
import rds.shared.SchemaMember;
import rds.shared.SchemaStatus;
import rds.shared.SharedSchemas;
import rds.site.Site;
import rds.site.runs.PendingRun;
import rds.site.runs.RunRequest;

@Command(
    name = "shared",
    header = "Keep the same tables on every node, through Kafka.",
    description = "Each node reads its own SQLite file, and every write goes through one log.",
    synopsisSubcommandLabel = "COMMAND")
final class SharedCommand extends Subcommand {
  private static final String SCHEMA = "The name that tasks use in <Database>.";

  @SuppressWarnings("try") // The progress line works by itself.
  @Command(
      header = "Join a schema, or start it, and fetch its tables.",
      description = "Joining again changes the settings, and applies what the log has gained.",
      footer = {"", "Example: rds shared join reference --kafka kafka1:9092,kafka2:9092"})
  void join(
      @Parameters(paramLabel = "SCHEMA", description = SCHEMA) String schema,
      @Option(
              names = "--kafka",
              required = true,
              paramLabel = "HOST:PORT",
              description = "One or more brokers, between commas.")
          String kafka,
      @Option(
              names = "--kafka-config",
              paramLabel = "FILE",
              description =
                  "A Kafka client's properties, as for TLS and SASL. They are stored encrypted. - is standard input.")
          @Nullable Path config,
      @Option(
              names = "--node",
              paramLabel = "NAME",
              description = "What the others call this node. By default its host and home.")
          @Nullable String node)
      throws IOException {
    var how =
        new SharedSchemas.Joining(kafka, config == null ? "" : terminal().secret(config), node);
    Progress progress = new Progress();
    SchemaMember member;
    try (Site site = open();
        ProgressLine line = new ProgressLine(terminal(), progress)) {
      if (site.shared().find(schema).isEmpty()
          && site.databases().spelled(schema.strip()).isPresent()) {
        throw Failure.wrong(
            "This site has a database \"%s\" already. Give the schema another name."
                .formatted(schema));
      }
      member = site.shared().join(schema, how, progress);
    }
    say(
        "Joined \"%s\". Its tables are in %s, which stays up to date while this site serves."
            .formatted(member.schema(), member.file()));
  }

  @Command(
      header = "Run SQL statements as one write, on every node.",
      description =
          "It ends once this node has applied the write. Tasks write by naming the schema in <Database>.",
      footer = {
        "",
        "Example: echo \"UPDATE rates SET value = 3 WHERE id = 10\" | rds shared write reference -"
      })
  int write(
      @Parameters(paramLabel = "SCHEMA", description = SCHEMA) String schema,
      @Parameters(
              paramLabel = "FILE",
              description = "Statements in UTF-8, between semicolons. - is standard input.")
          Path file,
      @Option(names = "--json", description = "Print the result as one JSON object.")
          boolean json) {
    return AbstractRunCommand.perform(
        this,
        null,
        json,
        site -> {
          SchemaMember member = site.shared().named(schema);
          String sql = terminal().text(file);
          if (sql.stripLeading().startsWith("<")) {
            throw Failure.wrong(
                "This takes SQL, not XML. Run a task whose <Database> is the schema with: rds run TASK [--from STREAM]");
          }
          return new PendingRun(
              new RunRequest(null, "write to " + member.schema(), sql, RunOptions.APPLY, "command"),
              (run, progress) -> new Report(null, 0, 0, member.write(sql, progress), List.of()));
        });
  }

  @Command(
      header = "Show each node's lag, in records of the log.",
      description = "Exits 1 if this node cannot follow a schema's log.")
  int status(
      @Parameters(
              paramLabel = "SCHEMA",
              arity = "0..1",
              description = "By default, all that are joined.")
          @Nullable String schema,
      @Option(names = "--json", description = "Print one JSON object.") boolean json) {
    try (Site site = open()) {
      List<SchemaStatus> all =
          schema == null ? site.shared().status() : List.of(site.shared().named(schema).status());
      if (json) {
        terminal().out().println(Json.shared(all));
      } else if (all.isEmpty()) {
        note(
            "This node has joined no schema. Join one with: rds shared join SCHEMA --kafka HOST:PORT");
      } else {
        all.forEach(this::print);
      }
      return all.stream().allMatch(status -> status.trouble() == null) ? 0 : 1;
    }
  }

  @Command(header = "Stop following a schema. Its file and the other nodes stay as they are.")
  void leave(@Parameters(paramLabel = "SCHEMA", description = SCHEMA) String schema)
      throws IOException {
    try (Site site = open()) {
      Path file = site.shared().named(schema).file();
      site.shared().leave(schema);
      say("Left \"%s\". Its last rows stay in %s.".formatted(schema, file));
    }
  }

  private void print(SchemaStatus status) {
    say("%s, through Kafka at %s".formatted(status.schema(), status.kafka()));
    table(
        "",
        List.of("NODE", "STATE", "APPLIED", "LAG", "HEARD"),
        status.nodes(),
        node ->
            List.of(
                node.name(),
                Words.lower(status.state(node)),
                Words.number(node.position()),
                status.lag(node).map(Words::number).orElse("?"),
                node.heard() == null ? "-" : Words.when(node.heard())));
    status.nodes().stream()
        .filter(node -> node.trouble() != null)
        .forEach(node -> note(node.name() + ": " + node.trouble()));
  }
}
