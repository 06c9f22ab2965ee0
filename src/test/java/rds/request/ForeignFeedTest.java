package rds.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static rds.testing.Web.gzip;
import static rds.testing.Web.pausing;
import static rds.testing.Web.reply;

import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rds.Limit;
import rds.testing.EachEngine;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.SystemProperty;
import rds.testing.Web;

@Timeout(60)
class ForeignFeedTest {
  private static final String DELETE =
      "<DeleteMissing>true</DeleteMissing><MaxDelete>100%</MaxDelete>";
  private static final String NEXT = "<NextPage>next</NextPage>";

  private final Link link = new Link(Engine.SQLITE);
  private final Web web = link.web;

  @BeforeEach
  void createTable() {
    link.target.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT)", "INSERT INTO t VALUES (9, 'old')");
  }

  @AfterEach
  void close() {
    link.close();
  }

  private static String step(String url, String more) {
    return Link.step(url, "t", "id", more);
  }

  private static String row(int id) {
    return "<row><id>%d</id><name>n%d</name></row>".formatted(id, id);
  }

  private static String page(String inside) {
    return "<rows>" + inside + "</rows>";
  }

  private List<String> stored() {
    return link.target.rows("SELECT * FROM t ORDER BY id");
  }

  private void failsUnchanged(String steps, String why) {
    assertThat(link.failure(steps)).contains(why);
    assertThat(stored()).containsExactly("9|old");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      404 | ''                                 | status 404
      200 | ''                                 | It is empty
      204 | ''                                 | It is empty
      304 | ''                                 | It is empty
      200 | <html><body>Down</body></html>     | <html> page
      200 | <!DOCTYPE html><html><br></html>   | Cannot read
      200 | <rows/>                            | <AllowEmpty>
      200 | <rows><rows2><id>1</id></rows2></rows> | no rows called "row"
      200 | <rows><row id="1"/><row id="2"/>   | cut short
      200 | <rows><row id="1"><name>a&nbsp;b</name></row></rows> | entity "nbsp"
      """)
  void aBrokenFeedChangesNothing(int status, String body, String why) {
    failsUnchanged(step(web.on("/f", reply(status, body)), DELETE), why);
  }

  @Test
  void allowEmptyTakesNoErrorPageForAnEmptyFeed() {
    String more = DELETE + "<AllowEmpty>true</AllowEmpty>";
    failsUnchanged(step(web.on("/f", "<html><body>Down</body></html>"), more), "<html> page");
    assertThat(link.sync(step(web.on("/f", "<rows/>"), more)).deleted()).isEqualTo(1);
  }

  @Test
  void aDeclaredPrefixOutlivesTheFeedsOwn() {
    String url =
        web.on(
            "/f",
            "<l xmlns:b='urn:x'><b:row id='ID'/><b:row id='1'><b:name>n</b:name></b:row></l>");
    link.sync(
        step(
            url,
            DELETE
                + "<RowAlias xmlns:a='urn:x'>a:row</RowAlias><HeaderRows>1</HeaderRows>"
                + "<Field><Name>id</Name></Field><Field><Name>name</Name><Alias>a:name</Alias></Field>"));
    assertThat(stored()).containsExactly("1|n");
  }

  @Test
  void silenceTimesOutAndTheNextRunWorks() {
    try (SystemProperty unused = SystemProperty.of(Limit.STALL_SECONDS, 1)) {
      failsUnchanged(
          step(web.on("/f", pausing("<rows>" + row(1), new CountDownLatch(1), "")), DELETE),
          "timed out");
    }
    link.sync(step(web.on("/f", page(row(1))), DELETE));
    assertThat(stored()).containsExactly("1|n1");
  }

  @Test
  void aDoctypeFetchesNothing() {
    String dtd = web.on("/dtd", "<!ENTITY e 'fetched'>");
    String external =
        "<!DOCTYPE rows [<!ENTITY e SYSTEM '%1$s'><!ENTITY %% p SYSTEM '%1$s'>%%p;]>"
            .formatted(dtd);
    failsUnchanged(
        step(web.on("/f", external + page("<row id='1'><name>&e;</name></row>")), ""),
        "entity \"e\"");
    link.sync(step(web.on("/f", "<!DOCTYPE rows SYSTEM '" + dtd + "'>" + page(row(1))), DELETE));
    assertThat(stored()).containsExactly("1|n1");
    assertThat(web.seen).extracting(Web.Seen::target).containsOnly("/f");
  }

  @Test
  void manyEntitiesLoad() {
    link.sync(
        step(
            web.on("/f", page("<row id='1'><name>" + "&amp;".repeat(150_000) + "</name></row>")),
            DELETE));
    assertThat(stored()).containsExactly("1|" + "&".repeat(150_000));
  }

  @Test
  void readsAGzipFileInTheHeadersEncoding() throws IOException {
    byte[] body = gzip(page("<row id='1' name='Zoë'/>").getBytes(ISO_8859_1));
    link.sync(
        step(
            web.on("/f.gz", reply(200, body, "Content-Type", "text/xml; charset=\"iso-8859-1\"")),
            DELETE));
    assertThat(stored()).containsExactly("1|Zoë");
  }

  @Test
  void aFieldThatNoRowHasIsAWarning() {
    String fields =
        "<Field><Name>id</Name></Field><Field><Name>name</Name><Alias>naem</Alias></Field>";
    Report report = link.run(step(web.on("/f", page(row(9))), fields));
    assertThat(report.warnings())
        .singleElement()
        .asString()
        .contains("No row has \"naem\". The nearest is \"name\"");
    assertThat(stored()).containsExactly("9|old");
  }

  @Test
  void anAliasThatMatchesTwiceIsABadRow() {
    String url = web.on("/f", page(row(1) + "<row id='9'><name>a</name><name>b</name></row>"));
    failsUnchanged(step(url, DELETE), "name[1]");
    assertThat(link.sync(step(url, DELETE + "<BadRows>Skip</BadRows>")).skipped()).isEqualTo(1);
    assertThat(stored()).containsExactly("1|n1", "9|old");
  }

  @Test
  void followsNextLinksAsOneRun() {
    web.on("/a/2", page("<next>?p=3</next>"));
    web.on("/a/2?p=3", page(row(3)));
    String task =
        step(
            web.on("/a/1", reply(200, page(row(1) + "<next>2</next>"), "ETag", "\"x\"")),
            DELETE + NEXT);
    link.sync(task);
    web.on("/a/2?p=3", page(row(4)));
    link.sync(task);
    assertThat(stored()).containsExactly("1|n1", "4|n4");
    assertThat(web.seen).hasSize(6);
  }

  @Test
  void countsPagesUpToAnEmptyOne() {
    IntStream.rangeClosed(1, 3).forEach(n -> web.on("/f?p=" + n, page(n < 3 ? row(n) : "")));
    link.sync(step(web.url("/f?p={page}"), DELETE));
    assertThat(stored()).containsExactly("1|n1", "2|n2");
  }

  @Test
  void aWalkThatGoesWrongChangesNothing() {
    String first = web.on("/1", page(row(1) + "<next>2</next>"));
    failsUnchanged(step(first, DELETE + NEXT), "status 404");
    web.on("/2", "<html>Down</html>");
    failsUnchanged(step(first, DELETE + NEXT), "answered with <html>");
    failsUnchanged(step(web.url("/{page}"), DELETE), "answered with <html>");
    failsUnchanged(step(first + "?ignored={page}", DELETE), "repeats the rows");
    web.on("/2", page(row(2) + "<next>1</next>"));
    failsUnchanged(step(first, DELETE + NEXT), "links back");
    try (SystemProperty unused = SystemProperty.of(Limit.PAGES, 2)) {
      failsUnchanged(step(first, DELETE + NEXT), "limit of 2 pages");
    }
  }

  @Test
  void aSavedFeedLoadsUnlessItIsOnlyOnePage(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("f.xml"), page(row(1) + "<next>2</next>"));
    RunOptions saved = new RunOptions(RunOptions.Mode.APPLY, file, false);
    assertThat(link.run(step(web.url("/f"), NEXT), saved).failure())
        .hasMessageContaining("only one page");
    assertThat(link.run(step(web.url("/f?p={page}"), DELETE), saved).failure()).isNull();
    assertThat(stored()).containsExactly("1|n1");
    assertThat(web.seen).isEmpty();
  }

  private static HttpHandler conditional(
      String body, String header, String condition, String value) {
    return exchange ->
        (value.equals(exchange.getRequestHeaders().getFirst(condition))
                ? reply(304, "")
                : reply(
                    200,
                    body.getBytes(ISO_8859_1),
                    header,
                    value,
                    "Content-Type",
                    "text/xml;charset=latin1"))
            .handle(exchange);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ETag          | If-None-Match     | "a"                           | "b"
      Last-Modified | If-Modified-Since | Mon, 05 Jan 2015 00:00:00 GMT | Tue, 06 Jan 2015 00:00:00 GMT
      """)
  void anUnchangedFeedIsNotFetchedButStillRepairsEdits(
      String header, String condition, String before, String after) {
    String body = page("<row id='1' name='é'/>" + " ".repeat(50_000));
    String task = step(web.on("/f", conditional(body, header, condition, before)), DELETE);
    link.sync(task);
    link.target.sql("UPDATE t SET name = 'edited'");
    assertThat(link.run(task).bytes()).isLessThan(1000);
    assertThat(stored()).containsExactly("1|é");
    web.on("/f", conditional(page(row(2)), header, condition, after));
    link.sync(task);
    assertThat(stored()).containsExactly("2|n2");
  }

  @Test
  void aCopyThatIsCutOrUnusedIsDropped() throws IOException {
    String task =
        step(web.on("/f", conditional(page(row(1)), "ETag", "If-None-Match", "1")), DELETE);
    link.sync(task);
    Path folder = link.scratch.resolve("feeds");
    Path copy = folder.toFile().listFiles()[0].toPath();
    Files.write(copy, Arrays.copyOf(Files.readAllBytes(copy), (int) Files.size(copy) - 8));
    Path unused =
        Files.setLastModifiedTime(Files.createFile(folder.resolve("old")), FileTime.fromMillis(0));
    link.sync(task);
    assertThat(web.last().headers().containsKey("If-None-Match")).isFalse();
    assertThat(unused).doesNotExist();
  }

  @ParameterizedTest
  @EachEngine
  void paddedAndFormattedValuesAreExact(Engine engine) {
    try (Link other = new Link(engine)) {
      other.target.sql("CREATE TABLE v (id INTEGER, due DATE, price DECIMAL(9,2), n INTEGER)");
      String url =
          other.web.on(
              "/f",
              page(
                  """
              <row id=' 01 '><due>\u00a03/4/2026 </due><price>
              1.234,56</price><n>N.A.</n></row><row id='2'><due/><price>-</price><n> +7 </n></row>"""));
      String task =
          Link.step(
              url,
              "v",
              "id",
              """
          <Field><Name>id</Name></Field><Field><Name>due</Name>%s</Field>
          <Field><Name>price</Name><Format locale="de">#,##0.00</Format><NullIf>-</NullIf></Field>
          <Field><Name>n</Name><NullIf>N.A.</NullIf></Field>""");
      assertThat(other.failure(task.formatted(""))).contains("3/4/2026", "<Format>");
      String formatted = task.formatted("<Format>d/M/yyyy</Format>");
      other.sync(formatted);
      assertThat(other.target.rows("SELECT * FROM v ORDER BY id"))
          .containsExactly("1|2026-04-03|1234.56|NULL", "2|NULL|NULL|7");
      assertThat(other.sync(formatted).changed()).isZero();
    }
  }
}
