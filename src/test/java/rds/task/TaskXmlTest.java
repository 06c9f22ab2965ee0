package rds.task;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import rds.task.xml.Place;
import rds.task.xml.TaskMistake;
import rds.value.FieldType;
import rds.value.Format;

class TaskXmlTest {
  private static final String PULL = "<URL>http://a/b</URL><Name>t</Name><Key>id</Key>";

  private static String pull(String more) {
    return "<Task><SyncTable>" + PULL + "\n" + more + "</SyncTable></Task>";
  }

  private static String serve(String inside) {
    return "<Task><SyncTable>\n" + inside + "</SyncTable></Task>";
  }

  private static PullStep onlyPull(String xml) {
    return (PullStep) TaskXml.request(xml).steps().get(0);
  }

  @Test
  void readsEveryElementOfARequest() {
    RequestTask task =
        TaskXml.request(
            """
            <Task>
              <RunSQL><SQL><![CDATA[delete from log where age < 3]]></SQL></RunSQL>
              <SyncContent>
                <Field><Alias>@sku</Alias><Name>code</Name></Field>
                <Field>
                  <Name>price</Name><Type>Number</Type><Format locale="de_CH">#,##0.00</Format>
                  <NullIf>n/a</NullIf><NullIf/><Value xsi:nil="true"/>
                </Field>
                <Field><Name>shop</Name><Value> north </Value></Field>
                <URL> hq:?task=a&amp;b=1 </URL><Name>Parts</Name><Key>code, shop</Key>
                <RowAlias>list/part</RowAlias><NextPage>@next</NextPage><AllowEmpty>true</AllowEmpty>
                <SQLCriteria>shop = 'n'</SQLCriteria><CreateTable>true</CreateTable>
                <DeleteMissing>true</DeleteMissing><MaxDelete>12.5%</MaxDelete><BadRows>Skip</BadRows>
              </SyncContent>
              <Name>Nightly</Name><Database>shop</Database>
            </Task>
            """);
    Format swiss = new Format("#,##0.00", Locale.forLanguageTag("de-CH"));
    List<Field> fields =
        List.of(
            new Field("code", "@sku", null, null, null, List.of(), new Place(4, 5)),
            new Field(
                "price",
                "price",
                FieldType.NUMBER,
                new Value(null),
                swiss,
                List.of("n/a", ""),
                new Place(5, 5)),
            new Field(
                "shop", "shop", null, new Value(" north "), null, List.of(), new Place(9, 5)));
    PullStep pull =
        new PullStep(
            new PullStep.Feed("hq:?task=a&b=1", "list/part", "@next", true),
            "Parts",
            true,
            List.of("code", "shop"),
            fields,
            List.of(),
            "shop = 'n'",
            true,
            new MaxDelete.Percent(12.5),
            true,
            MaxSkip.DEFAULT,
            false,
            false,
            Duration.ofHours(1),
            null,
            OwnIds.NONE,
            new Place(3, 3));
    RunSql runSql = new RunSql("delete from log where age < 3", new Place(2, 3));
    assertThat(task).isEqualTo(new RequestTask("Nightly", "shop", List.of(runSql, pull)));
  }

  @Test
  void readsAResponseOfSeveralTasks() {
    String tasks =
        """
        <Task><Parameter><Name>since</Name><Type>Date</Type><Value>2020-01-01</Value></Parameter>
        <SyncTable><SQL>select 1</SQL><PageSize> 10 </PageSize><Key>a</Key></SyncTable></Task>
        <Task>
        <SyncContent><Name>People</Name><SQLCriteria/><RowAlias>p</RowAlias><PageSize/></SyncContent>
        </Task>
        """;
    ResponseTask expected =
        new ResponseTask(
            null,
            "default",
            List.of(new Parameter("since", FieldType.DATE, new Value("2020-01-01"))),
            List.of(
                new ServeStep(
                    new ServeStep.Sql("select 1"),
                    "row",
                    List.of(),
                    List.of("a"),
                    10,
                    null,
                    null,
                    new Place(2, 1)),
                new ServeStep(
                    new ServeStep.Named("People", true, null),
                    "p",
                    List.of(),
                    List.of(),
                    0,
                    null,
                    null,
                    new Place(4, 1))));
    assertThat(TaskXml.response(tasks)).isEqualTo(expected);
    assertThat(TaskXml.response("<TaskList>" + tasks + "</TaskList>")).isEqualTo(expected);
  }

  @Test
  void takesPastedText() {
    PullStep pull =
        onlyPull(
            """
            ~<?xml version="1.0" encoding="UTF-16"?><!-- ours -->
            ~<task xmlns:xsi="x" xsi:noNamespaceSchemaLocation="y">~<SYNCTABLE>
            ~~<url>~http://a/b
            </url><name>t~</name><key>ID</key><createtable>True</createtable>
            ~<sqlcriteria>a~=~'b~$1'</sqlcriteria>
            ~<field><name>i<!-- c -->d</name><type>integer</type></field></SYNCTABLE></task>~
            """
                .replace('~', '\u00a0')
                .replace("\n", "\r\n"));
    assertThat(pull.feed().url()).isEqualTo("http://a/b");
    assertThat(pull.name()).isEqualTo("t");
    assertThat(pull.createTable()).isTrue();
    assertThat(pull.criteria()).isEqualTo("a = 'b\u00a0$1'");
    assertThat(pull.fields())
        .containsExactly(
            new Field("id", "id", FieldType.INTEGER, null, null, List.of(), new Place(6, 2)));
  }

  @Test
  void keepsNoBreakSpacesInEveryEnginesLiterals() {
    for (String literal :
        List.of("$$a~b$$", "$t$a~'b$t$", "'a\\'~b'", "'a\\'~b\\'c'", "E'a\\'~b'", "'C:~\\'")) {
      String kept = literal.replace('~', '\u00a0');
      String criteria = "<SQLCriteria>a\u00a0=\u00a0%s</SQLCriteria>".formatted(kept);
      assertThat(onlyPull(pull(criteria)).criteria()).isEqualTo("a = " + kept);
    }
  }

  @Test
  void deletesOnlyWhenAsked() {
    assertThat(onlyPull(pull("")).deleteMissing()).isNull();
    String on = "<DeleteMissing>true</DeleteMissing>";
    assertThat(onlyPull(pull(on)).deleteMissing()).isEqualTo(new MaxDelete.Cautious());
    assertThat(onlyPull(pull(on + "<MaxDelete>7</MaxDelete>")).deleteMissing())
        .isEqualTo(new MaxDelete.Count(7));
  }

  @Test
  void decodesFilesAsTheyAreSaved() {
    String text = "<Content><Name>Café</Name></Content>";
    String latin = "<?xml version='1.0' encoding='windows-1252'?>" + text;
    for (byte[] file :
        List.of(
            text.getBytes(UTF_8),
            ("\ufeff" + text).getBytes(UTF_8),
            text.getBytes(UTF_16),
            ("\ufeff" + text).getBytes(UTF_16LE),
            latin.getBytes(ISO_8859_1))) {
      assertThat(TaskXml.content(TaskXml.decode(file)))
          .isEqualTo(new Content("Café", "Café", List.of()));
    }
    assertThatThrownBy(() -> TaskXml.decode(("\n" + text).getBytes(ISO_8859_1)))
        .hasMessageStartingWith("Line 2, column 19")
        .hasMessageContaining("Save the file as UTF-8");
  }

  @Test
  void worksOutTheKind() {
    assertThat(TaskXml.check(pull(""))).isEqualTo(TaskXml.Kind.REQUEST);
    assertThat(TaskXml.check(serve("<Name>t</Name>"))).isEqualTo(TaskXml.Kind.RESPONSE);
    assertThat(TaskXml.check("<content><name>a</name></content>")).isEqualTo(TaskXml.Kind.CONTENT);
  }

  static Stream<Arguments> mistakes() {
    String id = "<Field><Name>id</Name>";
    return Stream.of(
        arguments(pull(id + "<Alias>ID</Type></Field>"), 2, 32, "Write </Alias>"),
        arguments(serve("<SQL>select 1 where a <> 2</SQL>"), 2, 24, "write &lt;"),
        arguments(serve("<SQL>select 1 where a <b and c</SQL>"), 2, 30, "write &lt;"),
        arguments(serve("<SQL>a<b>c</SQL>"), 2, 15, "write &lt;"),
        arguments("<Task><SyncTable>\n<URL>http://a?b=1&c=2</URL>", 2, 20, "Write &amp;"),
        arguments(serve("<SQL>a & b</SQL>"), 2, 9, "Write &amp;"),
        arguments(serve("<SQL Criteria>a</SQL Criteria>"), 2, 14, "Names hold no spaces"),
        arguments("<Task>\n<SyncTable>", 2, 1, "Add </SyncTable>"),
        arguments(pull("<Value>1</Value>"), 2, 1, "Move it inside its <Field>"),
        arguments(pull("<Feild/>"), 2, 1, "nearest known element is <Field>"),
        arguments(pull("<PageSize>1</PageSize>"), 2, 1, "other kind of task"),
        arguments(pull("<Key>b</Key>"), 2, 1, "separate its columns by commas"),
        arguments(pull("stray"), 1, 7, "loose text \"stray\""),
        arguments(pull("<Field name='a'/>"), 2, 1, "no attribute \"name\""),
        arguments(pull("<Field/>"), 2, 1, "needs the <Name>"),
        arguments(pull(id + "<Type>Txt</Type></Field>"), 2, 23, "one of Text, TextFile"),
        arguments(pull(id + "<Value xsi:nil='true'>a</Value></Field>"), 2, 23, "with no text"),
        arguments(pull(id + "<Format locale='german'>0</Format></Field>"), 2, 23, "no locale"),
        arguments(pull(id + "</Field>\n" + id + "</Field>"), 3, 1, "on line 2 is \"id\" too"),
        arguments(pull("<Field><Name>ids</Name></Field>"), 1, 53, "nearest is \"ids\""),
        arguments(pull(id + "<Format>yyyy-mm-dd</Format></Field>"), 2, 23, "MM the month"),
        arguments(pull(id + "<Alias>a[@b=1]</Alias></Field>"), 2, 23, "Write a path"),
        arguments(pull(id + "<Alias>//a</Alias></Field>"), 2, 23, "Write a path"),
        arguments(pull("<RowAlias>a/@b</RowAlias>"), 2, 1, "Write a path"),
        arguments(pull("<NextPage>../a</NextPage>"), 2, 1, "Write a path"),
        arguments(pull("<CreateTable>yes</CreateTable>"), 2, 1, "true, false"),
        arguments(pull("<MaxDelete>200%</MaxDelete>"), 2, 1, "up to 100%"),
        arguments(pull("<MaxDelete>2</MaxDelete>"), 2, 1, "limits <DeleteMissing>"),
        arguments(pull("").replace("<Key>id</Key>", "<Key> </Key>"), 1, 7, "needs a <Key>"),
        arguments(pull("").replace(">id<", ">id,<"), 1, 53, "each of its columns once"),
        arguments(pull("").replace("http://", ""), 1, 18, "starts with http://"),
        arguments(pull("").replace("http://a", "a:80"), 1, 18, "starts with http://"),
        arguments(pull("").replace("//", "//me:pw@"), 1, 18, "rds remote add"),
        arguments(pull("<NextPage>n</NextPage>").replace("/b", "/{page}"), 2, 1, "not both"),
        arguments(serve("<Name>t</Name><PageSize>-1</PageSize>"), 2, 15, "or 0 for all"),
        arguments(serve(""), 1, 7, "needs <SQL>, or a table's <Name>"),
        arguments(serve("<SQL>s</SQL><Name>t</Name>"), 2, 13, "Remove <Name> or <SQL>"),
        arguments(serve("<SQL>s</SQL>").repeat(2), 2, 38, "its own <RowAlias>"),
        arguments(
            serve("<SQL>s</SQL><Parameter><Name>Account</Name></Parameter>"),
            2,
            24,
            "another name"),
        arguments(
            "<Task><Database>a</Database></Task>\n<Task><Database>b</Database></Task>" + pull(""),
            2,
            7,
            "two tasks"),
        arguments("<Task/>", 1, 1, "does nothing"),
        arguments(" ", 1, 1, "is empty"),
        arguments("<SyncTable/>", 1, 1, "between <Task> and </Task>"),
        arguments("<Task>".repeat(200), 1, 601, "Depth limit"),
        arguments(" ".repeat(1_000_001), 1, 1, "limit of 1000000"));
  }

  @ParameterizedTest(name = "{3}")
  @MethodSource("mistakes")
  void namesPlaceAndCure(String xml, int line, int column, String cure) {
    TaskMistake mistake = catchThrowableOfType(TaskMistake.class, () -> TaskXml.check(xml));
    assertThat(mistake).hasMessageContaining(cure);
    assertThat(new Place(mistake.line(), mistake.column())).isEqualTo(new Place(line, column));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "<ReceiveTable><Name>t</Name><Key>a</Key><DeleteMissing>true</DeleteMissing></ReceiveTable> | needs <SQLCriteria>",
        "<ReceiveTable><Name>t</Name><Key>a</Key></ReceiveTable><SyncTable><Name>t</Name></SyncTable> | a task of its own",
        "<SyncTable><Name>t</Name><AllowInsert>t</AllowInsert></SyncTable> | needs a <Key>",
        "<SyncTable><URL>hq:</URL><Name>t</Name><Key>a</Key><WriteBack>Update</WriteBack><OnConflict>Newest</OnConflict></SyncTable> | Newest and a column",
        "<SyncTable><URL>hq:</URL><Name>t</Name><Key>a</Key><WriteBack>Insert, Upsert</WriteBack></SyncTable> | List any of Insert",
        "<SyncTable><URL>hq:</URL><Name>t</Name><Key>a</Key><MatchOn>b</MatchOn><Field><Name>a</Name></Field></SyncTable> | Add a <Field>",
        "<SyncTable><URL>hq:</URL><Name>t</Name><Key>a</Key><Field><Name>a</Name><Lookup><Table>p</Table></Lookup></Field></SyncTable> | needs a <Match>",
        "<RunSQL><SQL>a</SQL></RunSQL><SendTable><URL>hq:</URL><Name>t</Name></SendTable><RunSQL><SQL>b</SQL></RunSQL> | before or after"
      })
  void explainsMistakesInSharingRows(String steps, String cure) {
    assertThatThrownBy(() -> TaskXml.check("<Task>" + steps + "</Task>"))
        .isInstanceOf(TaskMistake.class)
        .hasMessageContaining(cure);
  }
}
