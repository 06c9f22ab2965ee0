package rds.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import rds.Failure;
import rds.Words;
import rds.manage.HeldConflicts;
import rds.merge.base.Conflict;
import rds.merge.base.Side;
import rds.report.Json;
import rds.site.Site;

@Command(
    name = "conflicts",
    header = "List the conflicts that two-way tasks hold, or settle them.",
    description = "Exits 3 if there are any.",
    synopsisSubcommandLabel = "[COMMAND]")
final class ConflictsCommand extends Subcommand implements Callable<Integer> {
  private static final int SHOWN_CHARACTERS = 40;

  @Option(names = "--json", description = "Print one JSON object, with whole values.")
  private boolean json;

  @Option(
      names = "--db",
      paramLabel = "JDBC_URL",
      scope = ScopeType.INHERIT,
      description = "Use this database in place of the site's.")
  private @Nullable String database;

  @Override
  public Integer call() {
    List<HeldConflicts.Held> held = new ArrayList<>();
    try (Site site = open(database)) {
      new HeldConflicts(site)
          .forEach(
              held::add,
              unreached -> {
                throw unreached;
              });
    }
    if (json) {
      terminal().out().println(Json.conflicts(held));
    } else {
      table(
          "No conflict is held.",
          List.of("ID", "TASK", "TABLE", "KEY", "COLUMN", "BASE", "LOCAL", "SOURCE", "NOTE"),
          held,
          ConflictsCommand::row);
      if (!held.isEmpty()) {
        note("To settle: rds conflicts resolve ID|--all --keep local|source");
      }
    }
    return held.isEmpty() ? 0 : 3;
  }

  @Command(
      header = "Choose the side that a conflict's row keeps.",
      description = "The task's next run carries it out, and reports the value that lost.",
      footer = {"", "Example: rds conflicts resolve --all --keep source"})
  void resolve(
      @Parameters(paramLabel = "ID", arity = "0..1", description = "As rds conflicts lists it.")
          @Nullable String id,
      @Option(names = "--all", description = "Every conflict that is held.") boolean all,
      @Option(
              names = "--keep",
              required = true,
              paramLabel = "SIDE",
              description = "local or source.")
          String keep) {
    if (all == (id != null)) {
      throw Failure.wrong("Give either a conflict's ID, or --all.");
    }
    Side kept = Side.named(keep).orElseThrow(() -> Failure.wrong("--keep is local or source."));
    try (Site site = open(database)) {
      say(HeldConflicts.resolved(new HeldConflicts(site).resolve(id, kept), kept));
    }
  }

  private static List<String> row(HeldConflicts.Held held) {
    Conflict conflict = held.conflict();
    return List.of(
        conflict.label(),
        held.task(),
        held.table(),
        Words.brief(conflict.key(), SHOWN_CHARACTERS),
        requireNonNullElse(conflict.column(), "-"),
        Words.brief(conflict.show(conflict.base()), SHOWN_CHARACTERS),
        Words.brief(conflict.show(conflict.local()), SHOWN_CHARACTERS),
        Words.brief(conflict.show(conflict.source()), SHOWN_CHARACTERS),
        Words.brief(requireNonNullElse(conflict.reason(), ""), 3 * SHOWN_CHARACTERS));
  }
}
