package rds.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Progress;
import rds.site.Site;
import rds.site.tasks.Schedule;
import rds.value.Column;
import rds.value.Row;
import rds.view.SqlConsole;

@Command(
    name = "sql",
    header = "Grant, query and keep views of remote tables, in SQL.",
    description =
        "It takes GRANT, REVOKE, SELECT, CREATE MATERIALIZED [PERIODIC] REFRESH VIEW, CREATE INDEX ... TYPE DeltaBTree and DROP.",
    footer = {
      "",
      "Example: rds sql \"SELECT * FROM http://127.0.0.1:8080/Table/default/products\""
    })
final class SqlCommand extends Subcommand implements Callable<Integer>, SqlConsole.Output {
  /** A terminal gets its rows lined up, so many at a time. */
  private static final int PAGE = 1000;

  @Parameters(
      paramLabel = "STATEMENT",
      description = "One or more, between semicolons; - for standard input.")
  private String text = "";

  @Option(
      names = "--db",
      paramLabel = "NAME|JDBC_URL",
      description = "Use this database in place of the default one.")
  private @Nullable String database;

  @Option(
      names = "--every",
      paramLabel = "MINUTES",
      description = "How often a periodic view is refreshed. By default 1.")
  private String minutes = "1";

  @Override
  public Integer call() throws IOException {
    boolean url = database != null && database.startsWith("jdbc:");
    SqlConsole.Options options =
        new SqlConsole.Options(url ? null : database, Schedule.every(minutes), 0, "command");
    String statements = text.equals("-") ? terminal().secret(Path.of("-")) : text;
    try (Site site = open(url ? database : null)) {
      new SqlConsole(site, options, this, new Progress()).run(statements);
    }
    return 0;
  }

  @Override
  public void say(String outcome) {
    super.say(outcome);
  }

  /** A program gets a line of names, then a line of tab-separated values for each row. */
  @Override
  public void rows(List<Column> columns, Consumer<Consumer<Row>> reader) {
    List<String> names = columns.stream().map(column -> cell(column.name())).toList();
    if (!terminal().interactive()) {
      terminal().out().print(String.join("\t", names) + "\n");
      reader.accept(row -> terminal().out().print(String.join("\t", cells(row)) + "\n"));
      return;
    }
    List<List<String>> page = new ArrayList<>();
    reader.accept(
        row -> {
          if (page.size() == PAGE) {
            terminal().table("", names, page);
            page.clear();
          }
          page.add(cells(row));
        });
    terminal().table("No rows.", names, page);
  }

  private static List<String> cells(Row row) {
    return row.texts().stream().map(SqlCommand::cell).toList();
  }

  private static String cell(@Nullable String text) {
    return text == null
        ? "\\N"
        : text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r");
  }
}
