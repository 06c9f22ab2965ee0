package rds.testing;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import rds.merge.outcome.Outcome;

/** Tests that run once on each engine, with a new pair of databases each. */
@ParameterizedClass
@EachEngine
public abstract class EngineSuite {
  protected static final String DELETE = "<DeleteMissing>true</DeleteMissing>";
  protected static final String CREATE = "<CreateTable>true</CreateTable>";
  protected static final String SKIP = "<BadRows>Skip</BadRows>";

  @Parameter protected Engine engine;
  protected Link link;

  @BeforeEach
  final void openLink() {
    link = new Link(engine);
  }

  @AfterEach
  final void closeLink() {
    if (link != null) {
      link.close();
    }
  }

  /** Serves fixed rows as an RDS stream. Columns are {@code name:Type}, and rows are XML. */
  protected String stream(String columns, String... rows) {
    String head =
        Stream.of(columns.split(" "))
            .map(
                column ->
                    "<Column name='%s' type='%s'/>".formatted((Object[]) column.split(":", 2)))
            .collect(joining());
    String body = Stream.of(rows).map(row -> "<row>" + row + "</row>").collect(joining());
    return link.web.on(
        "/fixed",
        "<Response task='t' version='1' xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'><Rows alias='row'><Columns>%s</Columns>%s</Rows><End rows='%d'/></Response>"
            .formatted(head, body, rows.length));
  }

  protected static String fields(String... names) {
    return Stream.of(names)
        .map(name -> "<Field><Name>" + name + "</Name></Field>")
        .collect(joining());
  }

  /** Inserted, updated, deleted, duplicates and skipped. */
  protected static List<Long> counts(Outcome outcome) {
    return List.of(
        outcome.inserted(),
        outcome.updated(),
        outcome.deleted(),
        outcome.duplicates(),
        outcome.skipped());
  }

  protected static List<Object[]> numbered(int from, int to, IntFunction<Object> second) {
    return IntStream.range(from, to).mapToObj(i -> new Object[] {i, second.apply(i)}).toList();
  }
}
