package rds.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import rds.Limit;

class ManualTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "README.md",
        "docs/tasks.md",
        "docs/copying.md",
        "docs/feeds.md",
        "docs/changes.md"
      })
  void everyTaskInThePageIsValid(String page) throws IOException {
    List<String> tasks =
        Pattern.compile("(?s)```xml\n(<(?:Task|Content)>.*?)```")
            .matcher(Files.readString(Path.of(page)))
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(tasks.stream().map(TaskXml::check)).isNotEmpty();
  }

  @Test
  void everyLinkToASectionFindsItsHeading() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(Path.of("README.md"), Path.of("CHANGELOG.md")));
    try (Stream<Path> docs = Files.list(Path.of("docs"))) {
      docs.filter(page -> page.toString().endsWith(".md")).forEach(pages::add);
    }
    Pattern link = Pattern.compile("]\\(([\\w./]*)#([\\w-]+)\\)");
    for (Path page : pages) {
      for (MatchResult found : link.matcher(Files.readString(page)).results().toList()) {
        Path target = found.group(1).isEmpty() ? page : page.resolveSibling(found.group(1));
        assertThat(anchors(target)).as("%s in %s", found.group(), page).contains(found.group(2));
      }
    }
  }

  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.startsWith("#"))
        .map(
            line -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @ParameterizedTest
  @EnumSource(Limit.class)
  void theTableOfLimitsIsCurrent(Limit limit) throws IOException {
    String value =
        limit == Limit.VALUE_BYTES
            ? "a fifth of the heap"
            : String.format(Locale.ROOT, "| %,d ", limit.value());
    String setting = "`" + limit.property().replace("rds.limit.", "") + "`";
    assertThat(Files.readAllLines(Path.of("docs/limits.md")))
        .anySatisfy(row -> assertThat(row).contains(setting, value));
  }

  @ParameterizedTest
  @ValueSource(strings = {"request-task", "response-task", "content"})
  void theReferenceNamesEveryElement(String schema) throws IOException {
    List<String> elements =
        Pattern.compile("element name=\"(\\w+)\"")
            .matcher(Files.readString(Path.of("task-schemas", schema + ".xsd")))
            .results()
            .map(element -> element.group(1))
            .toList();
    assertThat(Files.readString(Path.of("docs/tasks.md"))).contains(elements);
  }
}
