package rds.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import rds.Failure;
import rds.feed.FeedLayout;
import rds.feed.FeedPage;
import rds.feed.ForeignReader;
import rds.feed.propose.Outline;
import rds.protocol.RowSink;
import rds.protocol.XmlCursor;
import rds.task.Field;
import rds.task.PullStep;
import rds.task.TaskXml;
import rds.task.xml.TaskMistake;

/** Any paths that a task may hold, on any document, give rows or a failure in words. */
public final class Paths {
  private static final String TASK =
      "<Task><SyncTable><URL>http://a/</URL><Name>t</Name><Key>k</Key><RowAlias><![CDATA[%s]]></RowAlias>"
          + "<NextPage><![CDATA[%s]]></NextPage><Field><Name>k</Name><Alias><![CDATA[%s]]></Alias></Field>"
          + "</SyncTable></Task>";
  private static final byte[] NESTED =
      "<a b='1'><a c='x'><b>1</b><b c='x'><a/></b><c>2</c></a><A><b/></A><c>x</c></a>"
          .getBytes(UTF_8);

  private Paths() {}

  /** The input is a document; its last three lines are paths too. */
  public static void fuzzerTestOneInput(byte[] input) {
    List<String> lines = new String(input, UTF_8).lines().toList();
    List<RowSink> sinks = new ArrayList<>();
    sinks.add(
        new Sink(
            "item", List.of("guid", "../title", "category[1]", "dc:creator", "guid/@isPermaLink")));
    sinks.add(new Sink("day[reading]/reading", List.of("../@date", "flow")));
    read(input, sinks, "link[@rel='next']/@href");
    if (lines.size() >= 3) {
      try {
        Object[] paths = lines.subList(lines.size() - 3, lines.size()).toArray();
        PullStep pull =
            (PullStep) TaskXml.request(TASK.formatted(paths[0], paths[1], paths[2])).steps().get(0);
        sinks.add(
            new Sink(pull.feed().rowAlias(), pull.fields().stream().map(Field::alias).toList()));
        read(input, sinks, pull.feed().nextPage());
        read(NESTED, sinks, pull.feed().nextPage());
      } catch (TaskMistake expected) {
        assertThat(expected).hasMessageStartingWith("Line");
      }
    }
  }

  private static void read(byte[] document, List<RowSink> sinks, String nextPage) {
    try {
      FeedPage page =
          reading -> XmlCursor.read(new ByteArrayInputStream(document), null, "it", reading);
      Outline.of(List.of(page));
      ForeignReader reader = new ForeignReader(sinks, FeedLayout.linkedBy(nextPage)).read(page);
      assertThat(reader.nextLink().orElse("none")).isNotBlank();
    } catch (Failure expected) {
      assertThat(expected.getMessage()).matches("(?s)Cannot read it.*|.*\\.");
    }
  }
}
