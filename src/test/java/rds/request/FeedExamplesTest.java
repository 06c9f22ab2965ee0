package rds.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static rds.testing.Web.reply;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import rds.feed.propose.Proposer;
import rds.feed.propose.TaskDraft;
import rds.remote.RemoteClient;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.Servers;
import rds.testing.TestDb;

/** The examples in examples/feeds, the tasks proposed for them, and the databases' own XML. */
class FeedExamplesTest {
  private static final Path FOLDER = Path.of("examples/feeds");

  private final Link link = new Link(Engine.SQLITE);

  @BeforeEach
  void serveFolder() throws IOException {
    try (Stream<Path> files = Files.list(FOLDER)) {
      for (Path file : files.toList()) {
        link.web.on("/" + file.getFileName(), reply(200, Files.readAllBytes(file)));
      }
    }
  }

  @AfterEach
  void close() {
    link.close();
  }

  private static void runTwice(Link link, String task) {
    String steps =
        task.replace("http://127.0.0.1:8000", link.web.url("")).replaceAll("</?Task[^>]*>", "");
    assertThat(link.sync(steps).inserted()).isPositive();
    assertThat(link.run(steps).warnings()).isEmpty();
    assertThat(link.sync(steps).changed()).isZero();
  }

  private List<String> example(String name) throws IOException {
    runTwice(link, Files.readString(FOLDER.resolve(name + ".task.xml")));
    return link.target.rows("SELECT * FROM " + name + " ORDER BY 1, 2");
  }

  private String propose(String url) {
    try (RemoteClient client = new RemoteClient(List::of, link.scratch)) {
      return new Proposer(client, link.scratch)
          .propose(url, new TaskDraft("default", any -> false, false))
          .xml();
    }
  }

  @Test
  void rss() throws IOException {
    assertThat(example("news"))
        .containsExactly(
            "notice-41|Harbour notices|Ines|2026-03-02 07:30:00|works|<p>Use berths 4 &amp; 5.</p>",
            "notice-42|Harbour notices|staff|2026-03-03 12:00:00|signals|At noon, for ten minutes.");
  }

  @Test
  void attributeRows() throws IOException {
    assertThat(example("gauges"))
        .containsExactly(
            "2026-03-01|Mill|88.25",
            "2026-03-01|Weir|1204.5",
            "2026-03-02|Mill|NULL",
            "2026-03-02|Weir|1190");
  }

  @Test
  void dataSet() throws IOException {
    assertThat(example("stock"))
        .containsExactly("7|12.75|2026-03-01 14:15:00", "9|NULL|2026-03-02 21:00:00");
  }

  @Test
  void pagedApi() throws IOException {
    assertThat(example("books"))
        .containsExactly("1|Tides|Mara Quill", "2|Salt & Rope|Jon Oake", "3|Low Water|Mara Quill");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      news   | item             | guid          | item    | 2 | <RowAlias>item/category<
      gauges | reading          | date, station | reading | 4 | <Alias>../@date</Alias>
      stock  | NewDataSet/Table | PartID        | table   | 2 | <Name>Counted</Name><Type>Date<
      books  | book             | id            | book    | 3 | <Alias>@id</Alias><Type>Integer<
      """)
  void aProposedTaskWorks(
      String feed, String rowAlias, String key, String table, int rows, String field) {
    String task = propose(link.web.url("/" + feed + ".xml"));
    assertThat(task).contains("<RowAlias>" + rowAlias + "<", "<Key>" + key + "<", field);
    runTwice(link, task);
    assertThat(link.target.rows("SELECT * FROM \"" + table + "\"")).hasSize(rows);
  }

  @Test
  void proposesATaskForAnotherSite() {
    link.source.sql(
        "CREATE TABLE a (id INTEGER, \"unit price\" TEXT)",
        "INSERT INTO a VALUES (1, '007'), (2, NULL)");
    runTwice(link, propose(link.serve("a")));
    assertThat(link.target.rows("SELECT * FROM t")).containsExactly("1|007", "2|NULL");
  }

  @Test
  void proposesToLeaveOutTheFewRowsThatLackTheOnlyKey() {
    String rows =
        IntStream.range(0, 20)
            .mapToObj("<e><kind>a</kind><code>%d</code></e>"::formatted)
            .collect(joining());
    String task = propose(link.web.on("/f", "<l><e><kind>a</kind></e>" + rows + "</l>"));
    assertThat(task).contains("<RowAlias>e[code]<", "<Key>code<", "leave them out");
    runTwice(link, task);
  }

  @Test
  void proposesNothingForAPageWithoutRows() {
    assertThatThrownBy(() -> propose(link.web.on("/f", "<rows/>")))
        .hasMessageContaining("Found no rows");
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB"})
  void aDatabasesOwnXmlComesBackEqual(Engine engine) throws IOException {
    try (Link both = new Link(engine)) {
      boolean postgres = engine == Engine.POSTGRES;
      both.both(
          "CREATE TABLE d (id INT PRIMARY KEY, \"a b\" TEXT, n DECIMAL(8,2), ok BOOLEAN, at %s)"
              .formatted(postgres ? "TIMESTAMP, b BYTEA" : "DATETIME, b BLOB"));
      both.source.sql(
          "INSERT INTO d VALUES (1, ' <R&D> é', -1.50, true, '2026-01-02 03:04:05', %s), (2, '', NULL, NULL, NULL, NULL), (3, NULL, 0, false, NULL, '')"
              .formatted(postgres ? "'\\x005c0aff'" : "x'005c0aff'"));
      String url =
          both.web.on(
              "/d",
              postgres
                  ? both.source.rows("SELECT query_to_xml('TABLE d', true, false, '')").get(0)
                  : dump(both.source));
      String fields =
          Stream.of("id", "a b", "n", "ok", "at", "b")
              .map("<Field><Name>%1$s</Name><Alias>field[@name='%1$s']</Alias></Field>"::formatted)
              .collect(joining());
      both.sync(Link.step(url, "d", "id", postgres ? "" : fields));
      String all =
          "SELECT id, \"a b\", n, ok, at, %s FROM d ORDER BY id"
              .formatted(postgres ? "b" : "hex(b)");
      assertThat(both.target.rows(all)).hasSize(3).isEqualTo(both.source.rows(all));
      runTwice(link, propose(url));
    }
  }

  private static String dump(TestDb source) throws IOException {
    String database = source.rows("SELECT database()").get(0);
    Process dump =
        new ProcessBuilder(
                Servers.program("mariadb-dump").orElseThrow().toString(),
                "--no-defaults",
                "--xml",
                "--hex-blob",
                "-h127.0.0.1",
                "-P" + Servers.mariaDb().port(),
                "-uroot",
                database)
            .start();
    return new String(dump.getInputStream().readAllBytes(), UTF_8);
  }
}
