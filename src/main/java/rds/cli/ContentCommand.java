package rds.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.site.Site;
import rds.site.tasks.Document;
import rds.site.tasks.Document.Kind;
import rds.site.tasks.Documents;
import rds.task.TaskXml;

@Command(
    name = "content",
    header = "Store, list and change contents.",
    description =
        "A content is a named, typed view of one table, which SyncContent reads or writes.",
    synopsisSubcommandLabel = "COMMAND")
final class ContentCommand extends AbstractDocumentCommand {
  /** One stored content. */
  static final class Which implements Function<Site, Document> {
    @Parameters(paramLabel = "NAME", description = "The content's name.")
    String name = "";

    @Override
    public Document apply(Site site) {
      return site.documents().named(Kind.CONTENT, name);
    }
  }

  @Command(
      header = "Store a content, or replace the one of this name.",
      customSynopsis = "rds content add [-h] [--home=DIR] [NAME] FILE",
      footer = {"", "Example: rds content add products.xml"})
  void add(
      @Parameters(
              paramLabel = "[NAME] FILE",
              arity = "1..2",
              hideParamSyntax = true,
              description =
                  "A <Content> document; - is standard input. NAME is by default its <Name>.")
          List<String> words)
      throws IOException {
    if (words.size() > 2) {
      throw Failure.wrong("Store one content at a time.");
    }
    Path file = Path.of(words.get(words.size() - 1));
    String xml = terminal().xml(file);
    String name = words.size() == 2 ? words.get(0) : TaskXml.content(xml).name();
    store(Kind.CONTENT, new Documents.Edit(name, xml), file);
  }

  @Command(header = "List the contents.")
  void list() {
    try (Site site = open()) {
      table(
          "There is no content. See: rds content add --help",
          List.of("NAME", "TABLE", "ENABLED"),
          site.documents().list(Kind.CONTENT),
          each -> List.of(each.name(), TaskXml.content(each.xml()).table(), yesNo(each.enabled())));
    }
  }

  @Command(header = "Print a content's XML.")
  void show(@Mixin Which content) {
    super.show(content);
  }

  @Command(header = "Remove a content that no response task sends.")
  void remove(@Mixin Which content) {
    super.remove(content);
  }

  @Command(header = "Let tasks use a content again.")
  void enable(@Mixin Which content) {
    enable(content, true);
  }

  @Command(header = "Make the tasks that use a content fail.")
  void disable(@Mixin Which content) {
    enable(content, false);
  }
}
