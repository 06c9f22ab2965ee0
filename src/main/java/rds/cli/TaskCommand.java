package rds.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.Names;
import rds.Words;
import rds.feed.propose.Proposal;
import rds.manage.Drafts;
import rds.report.ReportText;
import rds.site.Site;
import rds.site.databases.SiteDatabases;
import rds.site.tasks.Document;
import rds.site.tasks.Document.Kind;
import rds.site.tasks.Documents;
import rds.site.tasks.Schedule;
import rds.site.tasks.TaskStatus;

@Command(
    name = "task",
    header = "Store, list and change tasks.",
    synopsisSubcommandLabel = "COMMAND")
final class TaskCommand extends AbstractDocumentCommand {
  /** Which kind of task. */
  static final class Side {
    @Option(names = "--request", description = "A task that fetches rows and stores them.")
    boolean request;

    @Option(
        names = "--response",
        description = "A task that serves rows at /RDSResponder?task=NAME.")
    boolean response;

    Kind kind() {
      return request ? Kind.REQUEST : Kind.RESPONSE;
    }
  }

  /** When a request task runs. */
  static final class When {
    @Option(
        names = "--every",
        paramLabel = "MINUTES",
        description = "Run at once, and then at this interval. 0 is every minute.")
    @Nullable String every;

    @Option(
        names = "--cron",
        paramLabel = "EXPR",
        description = "Run at these times: five Unix cron fields, such as \"30 6 * * 1-5\".")
    @Nullable String cron;

    @Option(
        names = "--live",
        description =
            "Run whenever the source changes, if it has <Track> or <ChangedAt>; else every minute.")
    boolean live;

    @Option(names = "--on-demand", description = "Run only when asked, as a new task does.")
    boolean onDemand;
  }

  /** One stored task. Its kind matters only where both kinds have the name. */
  static final class Which implements Function<Site, Document> {
    @ArgGroup @Nullable Side side;

    @Parameters(paramLabel = "NAME", description = "The task's name.")
    String name = "";

    @Override
    public Document apply(Site site) {
      if (side != null) {
        return site.documents().named(side.kind(), name);
      }
      List<Document> tasks = site.documents().tasks();
      List<Document> found =
          tasks.stream().filter(task -> task.name().equalsIgnoreCase(name.strip())).toList();
      if (found.size() == 1) {
        return found.get(0);
      }
      String hint = Names.hint(name, tasks.stream().map(Document::name).toList());
      throw Failure.wrong(
          found.isEmpty()
              ? "There is no task \"" + name + "\"." + hint
              : "Both kinds of task have this name. Add --request or --response.");
    }
  }

  @Command(
      header = "Store a task, or replace the one of this name.",
      description =
          "Replacing keeps a task's grants, schedule and pause, so tasks can be deployed from git.",
      footer = {"", "Example: rds task add --request People people.xml --every 5"})
  void add(
      @ArgGroup(multiplicity = "1") Side side,
      @Parameters(paramLabel = "NAME", description = "Letter case does not matter.") String name,
      @Parameters(paramLabel = "FILE", description = "The task's XML. - is standard input.")
          Path file,
      @ArgGroup @Nullable When when,
      @Option(
              names = "--zone",
              paramLabel = "ZONE",
              description = "The time zone of --cron, such as Europe/Paris. By default UTC.")
          @Nullable String zone)
      throws IOException {
    var edit = new Documents.Edit(name, terminal().xml(file), schedule(when, zone), null);
    store(side.kind(), edit, file);
  }

  static @Nullable Schedule schedule(@Nullable When when, @Nullable String zone) {
    if (when != null && when.cron != null) {
      return Schedule.cron(when.cron, requireNonNullElse(zone, "UTC"));
    } else if (zone != null) {
      throw Failure.wrong("--zone goes with --cron.");
    } else if (when == null) {
      return null;
    } else if (when.live) {
      return new Schedule.Live();
    }
    return when.every == null ? new Schedule.OnDemand() : Schedule.every(when.every);
  }

  @Command(
      header = "Print a request task for a URL.",
      description =
          "It reads the whole feed, and proposes new tables for it, with their fields, types and keys. It lists what it leaves out, and stores nothing.",
      footer = {"", "Example: rds task propose https://example.org/news.xml > news.xml"})
  void propose(
      @Parameters(paramLabel = "URL", description = "Any XML feed, or another site's task.")
          String url,
      @Option(
              names = "--db",
              paramLabel = "JDBC_URL|NAME",
              defaultValue = SiteDatabases.DEFAULT,
              description = "The database that the task is for. By default the site's own default.")
          String database,
      @Option(
              names = "--delete-missing",
              description = "Have the task delete rows that the source no longer has.")
          boolean deleteMissing) {
    boolean jdbc = database.contains(":");
    try (Site site = open(jdbc ? database : null)) {
      Proposal proposal =
          new Drafts(site).fromFeed(jdbc ? SiteDatabases.DEFAULT : database, url, deleteMissing);
      terminal().out().print(proposal.xml());
      terminal().out().flush();
      PrintWriter err = terminal().err();
      proposal.remarks().forEach(err::println);
      proposal.leftOut().forEach(what -> err.println("Left out: " + what));
      for (String table : proposal.keyless()) {
        err.println(
            "No key was found for " + table + ". Fill in its <Key> before you run the task.");
      }
    }
  }

  @Command(header = "List the tasks.")
  void list(@ArgGroup @Nullable Side side) {
    List<List<String>> rows = new ArrayList<>();
    try (Site site = open()) {
      for (TaskStatus task : site.timetable().all()) {
        rows.add(List.of(task.name(), "request", yesNo(task.enabled()), task.schedule().words()));
      }
      for (Document task : site.documents().list(Kind.RESPONSE)) {
        String readers = ReportText.readers(site.grants().of(task));
        rows.add(List.of(task.name(), "response", yesNo(task.enabled()), readers));
      }
    }
    rows.removeIf(row -> side != null && !row.get(1).equals(Words.lower(side.kind())));
    terminal()
        .table(
            "There is no task yet. See: rds task add --help",
            List.of("NAME", "KIND", "ENABLED", "SCHEDULE OR READERS"),
            rows);
  }

  @Command(header = "Print a task's XML.")
  void show(@Mixin Which task) {
    super.show(task);
  }

  @Command(header = "Remove a task, with its grants and versions. Its runs stay in the history.")
  void remove(@Mixin Which task) {
    super.remove(task);
  }

  @Command(header = "Let a task run or answer again.")
  void enable(@Mixin Which task) {
    enable(task, true);
  }

  @Command(header = "Pause a request task's schedule, or refuse a response task's callers.")
  void disable(@Mixin Which task) {
    enable(task, false);
  }
}
