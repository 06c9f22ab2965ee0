package rds.cli;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.Words;
import rds.manage.Export;
import rds.site.Site;
import rds.site.tasks.Document;

@Command(
    name = "export",
    header = "Write a response task's stream to a file.",
    description = "A far site loads it with: rds run NAME --from FILE",
    footer = {"", "Example: rds export People people.xml.zst"})
final class ExportCommand extends Subcommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "TASK", description = "A stored response task.")
  private String task = "";

  @Parameters(
      index = "1",
      paramLabel = "FILE",
      description = "It is compressed if its name ends in .zst or .gz. - is standard output.")
  private Path file = Path.of("");

  @Option(
      names = "--db",
      paramLabel = "JDBC_URL",
      description = "Read this database in place of the task's own.")
  private @Nullable String database;

  @Option(
      names = "--account",
      paramLabel = "NAME",
      description = "Write the rows that this caller would get.")
  private @Nullable String account;

  @Option(
      names = "--parameter",
      paramLabel = "NAME=VALUE",
      description = "Give a <Parameter> its value.")
  private Map<String, String> parameters = new HashMap<>();

  @Option(names = "--commit", description = "Let the task's <RunSQL> stand, as a fetch does.")
  private boolean commit;

  @Override
  public Integer call() throws IOException {
    try (Site site = open(database)) {
      Document stored = site.documents().named(Document.Kind.RESPONSE, task);
      String caller = account == null ? null : site.accounts().named(account).name();
      Export export = new Export(stored, caller, parameters, commit);
      if (file.toString().equals("-")) {
        if (commit) {
          throw Failure.wrong("With --commit, a broken pipe would lose the rows. Name a file.");
        }
        print(export, site);
        return 0;
      }
      long rows = export.write(site, file);
      say(
          "Wrote %s to %s, %s."
              .formatted(Words.count(rows, "row"), file, Words.bytes(Files.size(file))));
      return 0;
    }
  }

  /** By way of a file, so that only a whole stream is printed. */
  private void print(Export export, Site site) throws IOException {
    Path whole = Files.createTempFile(site.home().scratch(), "export", ".xml");
    try {
      export.write(site, whole);
      try (Reader xml = Files.newBufferedReader(whole)) {
        xml.transferTo(terminal().out());
      }
      if (terminal().out().checkError()) {
        throw Failure.failed("Cannot write the whole stream to standard output.");
      }
    } finally {
      Files.delete(whole);
    }
  }
}
