package rds.feed.propose;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import rds.task.Field;
import rds.task.TaskXml;
import rds.testing.Engine;
import rds.testing.Link;

class ProposalTest {
  private final Link link = new Link(Engine.SQLITE);
  private final Proposals proposals = new Proposals(link);

  @AfterEach
  void close() {
    link.close();
  }

  private static String each(int count, IntFunction<String> row) {
    return IntStream.rangeClosed(1, count).mapToObj(row).collect(joining());
  }

  /** Runs the task, and gives each table as: name(key) columns = rows. */
  private List<String> stored(Proposal proposal) {
    assertThat(proposals.run(proposal.xml()).warnings()).isEmpty();
    return Proposals.steps(proposal.xml()).stream()
        .map(
            step -> {
              List<String> columns = step.fields().stream().map(Field::name).toList();
              String select =
                  "SELECT \"%s\" FROM \"%s\" ORDER BY \"%s\""
                      .formatted(
                          String.join("\", \"", columns),
                          step.name(),
                          String.join("\", \"", step.key()));
              return "%s(%s) %s = %s"
                  .formatted(
                      step.name(),
                      String.join(",", step.key()),
                      String.join("|", columns),
                      String.join(" ; ", link.target.rows(select)));
            })
        .toList();
  }

  @Test
  void ownTextRepeatedChildrenAndSpellingsAreKept() {
    Proposal proposal =
        proposals.of(
            """
            <r made="today"><p id="1" v="1.1"><id>a</id><size>2.5</size><price>1.5</price><xmin>007</xmin>
              <phone kind="home">11</phone><phone>11</phone><note>see <b>this</b></note></p>
            <p id="2" v="1.10"><size>2.50</size><price>1.50</price><phone>22</phone><note>R&amp;D</note></p></r>""");
    assertThat(stored(proposal))
        .containsExactly(
            "p(id) id|v|id_2|size|price|xmin_2|note = 1|1.1|a|2.5|1.5|007|see <b>this</b> ; 2|1.10|NULL|2.50|1.5|NULL|R&D",
            "p_phone(p_id,position) p_id|position|phone|kind = 1|1|11|home ; 1|2|11|NULL ; 2|1|22|NULL");
    assertThat(proposal.leftOut()).containsExactly("/r/@made");
    assertThat(proposal.xml()).contains("Left out: /r/@made", "<DeleteMissing>false<");
  }

  @Test
  void whatGoesFromTheFeedGoesFromTheCopy() {
    String url =
        link.web.on(
            "/feed",
            "<l><p id='1'><fax>5</fax><tag>a</tag><tag>b</tag></p><p id='2'><fax>6</fax></p><p id='3'><fax>7</fax></p></l>");
    Proposal proposal = proposals.at(url, true);
    stored(proposal);
    link.web.on("/feed", "<l><p id='1'><tag>b</tag></p><p id='2'><fax>6</fax></p></l>");
    assertThat(stored(proposal))
        .containsExactly(
            "p(id) id|fax = 1|NULL ; 2|6", "p_tag(p_id,position) p_id|position|tag = 1|1|b");
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES", "MARIADB"})
  void childrenFollowTheirParentWhileRecordsThatLeaveTheFeedStay(Engine engine) {
    try (Link sites = new Link(engine)) {
      Proposals there = new Proposals(sites);
      String task =
          there
              .of(
                  """
                  <l><p id='a'><b id='1'><t>x</t><t>y</t></b><b id='2'><t>z</t></b></p>
                  <p id='b'><b id='1'><t>emptied</t></b></p><p id='c'><b id='1'><t>old</t></b></p></l>""")
              .xml();
      there.run(task);
      sites.web.on("/feed", "<l><p id='a'><b id='1'><t>y</t></b></p><p id='b'/></l>");
      there.run(task);
      assertThat(sites.target.rows("SELECT id FROM p ORDER BY 1")).containsExactly("a", "b", "c");
      assertThat(sites.target.rows("SELECT p_id, id FROM p_b ORDER BY 1"))
          .containsExactly("a|1", "c|1");
      assertThat(sites.target.rows("SELECT p_id, t FROM p_b_t ORDER BY 1"))
          .containsExactly("a|y", "c|old");
      assertThatThrownBy(() -> there.run(task.replace("<Parent>p<", "<Parent>q<")))
          .cause()
          .hasMessageContaining("<Parent> must be the <Name> of an earlier step");
    }
  }

  @Test
  void keysAndTypesHoldToTheLastRowOfTheLastPage() {
    link.web.on("/2", "<l><e><id>1</id><code>X</code><n>none</n><late>yes</late></e></l>");
    Proposal proposal =
        proposals.of(
            "<l><next>/2</next>"
                + each(12_000, "<e><id>%d</id><code>%<d</code><n>1</n></e>"::formatted)
                + "</l>");
    assertThat(proposal.xml()).contains("<Key>code<", "<Name>n</Name><Type>Text<", "<Name>late<");
    assertThat(proposal.leftOut()).isEmpty();
    assertThat(proposals.run(proposal.xml()).steps().get(0).inserted()).isEqualTo(12_001);
  }

  @Test
  void withNoKeyTheTaskCannotRunUntilOneIsChosen() {
    Proposal proposal = proposals.of("<l>" + "<e><a>1</a><b>x</b><b>y</b></e>".repeat(2) + "</l>");
    assertThat(proposal.keyless()).containsExactly("e");
    assertThatThrownBy(() -> TaskXml.request(proposal.xml())).hasMessageContaining("needs a <Key>");
    String chosen = proposal.xml().replace("<Key></Key>", "<Key>position</Key>");
    assertThat(stored(new Proposal(chosen, List.of(), List.of(), List.of())))
        .containsExactly(
            "e(position) position|a = 1|1 ; 2|1",
            "e_b(e_position,position) e_position|position|b = 1|1|x ; 1|2|y ; 2|1|x ; 2|2|y");
  }

  @Test
  void soapWithChangingPrefixes() {
    Proposal proposal =
        proposals.of(
            """
            <s:Envelope xmlns:s="urn:soap"><s:Header><t a="1" b="2"/><t a="3" b="4"/></s:Header><s:Body><Result>
            <a:Part xmlns:a="urn:parts"><a:No>1</a:No></a:Part><b:Part xmlns:b="urn:parts"><b:No>2</b:No><b:Lot>x</b:Lot></b:Part>
            </Result></s:Body></s:Envelope>""");
    assertThat(proposal.xml()).contains("xmlns:a=\"urn:parts\"");
    assertThat(stored(proposal)).containsExactly("part(No) No|Lot = 1|NULL ; 2|x");
    assertThat(proposal.leftOut()).containsExactly("/s:Envelope/s:Header");
  }

  @Test
  void odataWithExpandedEntries() {
    String entry =
        "<entry><id>u%d</id>%s<content><m:properties><d:Qty m:type='Edm.Int32'>%1$d</d:Qty><d:Fax m:null='true'/></m:properties></content></entry>";
    String lines =
        "<link rel='http://x/related/Lines'><m:inline><feed>%s</feed></m:inline></link>"
            .formatted(each(3, n -> entry.formatted(10 + n, "")));
    assertThat(
            stored(
                proposals.of(
                    "<feed xmlns:d='urn:d' xmlns:m='http://schemas.microsoft.com/ado/2007/08/dataservices/metadata'>%s</feed>"
                        .formatted(entry.formatted(1, lines)))))
        .containsExactly(
            "entry(id) id|Qty|Fax = u1|1|NULL",
            "entry_lines(entry_id,id) entry_id|id|Qty|Fax = u1|u11|11|NULL ; u1|u12|12|NULL ; u1|u13|13|NULL");
  }

  @Test
  void atomWithXhtml() {
    Proposal proposal =
        proposals.of(
            """
            <feed xmlns="http://www.w3.org/2005/Atom"><link href="a"/><link href="b"/>
            <entry><id>1</id><link rel="alternate" href="c"/><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>a</p><p>b</p></div></content></entry>
            <entry><id>2</id><content>plain</content></entry></feed>""");
    assertThat(stored(proposal))
        .containsExactly(
            "entry(id) id|link_alternate_href|content = 1|c|<p>a</p><p>b</p> ; 2|NULL|plain");
    assertThat(proposal.leftOut()).containsExactly("/feed/link");
  }

  @Test
  void bothOfFileMakersGrammars() {
    assertThat(
            stored(
                proposals.of(
                    """
                    <fmresultset><metadata><field-definition name="a" type="t"/><field-definition name="b" type="t"/></metadata>
                    <resultset><record record-id="7"><field name="full name"><data>Al</data></field><field name="id"><data>1</data></field></record></resultset>
                    </fmresultset>""")))
        .containsExactly("record(record_id) record_id|full_name|id = 7|Al|1");
    assertThat(
            stored(
                proposals.of(
                    """
                    <FMPXMLRESULT><METADATA><FIELD NAME="Town"/><FIELD NAME="Tel"/></METADATA><RESULTSET>
                    <ROW RECORDID="4"><COL><DATA>Ely</DATA></COL><COL><DATA>1</DATA><DATA>2</DATA></COL></ROW></RESULTSET></FMPXMLRESULT>""")))
        .containsExactly(
            "row(RECORDID) RECORDID|Town = 4|Ely",
            "row_tel(ROW_RECORDID,position) ROW_RECORDID|position|DATA = 4|1|1 ; 4|2|2");
  }

  @Test
  void excelSheetsWithAndWithoutHeadings() {
    Proposal proposal =
        proposals.of(
            """
            <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
            <Styles><Style ss:ID="a"/><Style ss:ID="b"/></Styles>
            <Worksheet ss:Name="Stock list"><Table><Column ss:Width="9"/><Column ss:Width="9"/>
            <Row><Cell><Data>May</Data></Cell></Row>
            <Row><Cell><Data>Code</Data></Cell><Cell><Data>Part name</Data></Cell><Cell><Data>Qty</Data></Cell></Row>
            <Row><Cell><Data>A</Data></Cell><Cell ss:Index="3"><Data ss:Type="Number">5</Data></Cell></Row>
            <Row><Cell ss:StyleID="a"/></Row>
            <Row><Cell><Data>B</Data></Cell><Cell><ss:Data><B>Bolt</B></ss:Data></Cell></Row></Table></Worksheet>
            <Worksheet ss:Name="Years"><Table><Row><Cell><Data>2025</Data></Cell></Row><Row><Cell><Data>2026</Data></Cell></Row></Table></Worksheet>
            </Workbook>""");
    assertThat(stored(proposal))
        .containsExactly(
            "stock_list(Code) Code|Part_name|Qty = A|NULL|5 ; B|<B>Bolt</B>|NULL",
            "years(column_1) column_1 = 2025 ; 2026");
    assertThat(proposal.leftOut()).singleElement().asString().contains("the first 2, as headings");
  }

  @Test
  void gpxPointsCarryTheirTracksName() {
    assertThat(
            stored(
                proposals.of(
                    """
                    <gpx><wpt lat="1.5" lon="2.5"><name>Hut</name></wpt><trk><name>Walk</name>
                    <trkseg><trkpt lat="1.5" lon="2.5"/><trkpt lat="1.5" lon="3.5"/></trkseg><trkseg><trkpt lat="2.5" lon="3.5"/></trkseg></trk></gpx>""")))
        .containsExactly(
            "trkpt(lat,lon) name|lat|lon = Walk|1.5|2.5 ; Walk|1.5|3.5 ; Walk|2.5|3.5",
            "wpt(name) lat|lon|name = 1.5|2.5|Hut");
  }

  @Test
  void aDataSetsTablesWithTheirDeclaredKeys() {
    Proposal proposal =
        proposals.of(
            """
            <Shop><xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:msdata="urn:schemas-microsoft-com:xml-msdata"><xs:element name="Shop">
            <xs:unique name="c" msdata:PrimaryKey="true"><xs:selector xpath=".//Line"/><xs:field xpath="Bill"/><xs:field xpath="Place"/></xs:unique>
            </xs:element></xs:schema>
            <Line><id>8</id><Bill>1</Bill><Place>1</Place></Line><Line><id>9</id><Bill>1</Bill><Place>2</Place></Line>
            <Till><id>1</id></Till></Shop>""");
    assertThat(stored(proposal))
        .containsExactly("line(Bill,Place) id|Bill|Place = 8|1|1 ; 9|1|2", "till(id) id = 1");
    assertThat(proposal.leftOut()).containsExactly("/Shop/xs:schema");
  }

  @Test
  void sheetsKeepTheirOwnTablesWhateverTheirNames() {
    String sheet =
        "<Worksheet ss:Name='%s'><Table><Row><Cell><Data>%s</Data></Cell></Row><Row><Cell><Data>%d</Data></Cell></Row></Table></Worksheet>";
    assertThat(
            stored(
                proposals.of(
                    "<Workbook xmlns:ss='urn:schemas-microsoft-com:office:spreadsheet'>"
                        + sheet.formatted("Al&apos;s", "a", 1)
                        + sheet.formatted("5&apos; 2&quot;", "b", 2)
                        + sheet.formatted("Plain", "c", 3)
                        + "</Workbook>")))
        .containsExactlyInAnyOrder("al_s(a) a = 1", "sheet_2(b) b = 2", "plain(c) c = 3");
  }

  /** Each feed has an id, a code and a size, in that order. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        <Set><xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="Set"><xs:complexType><xs:element name="R"><xs:complexType>
        <xs:element name="code"><xs:simpleType><xs:restriction base="xs:string"/></xs:simpleType></xs:element><xs:element name="size" type="xs:decimal"/>
        </xs:complexType></xs:element></xs:complexType></xs:element></xs:schema><R><id>1</id><code>%s</code><size>%s</size></R></Set>""",
        """
        <feed xmlns:m="http://docs.oasis-open.org/odata/ns/metadata"><entry><id>1</id>
        <m:properties><code>%s</code><size m:type="Edm.Double">%s</size></m:properties></entry></feed>""",
        """
        <rs xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><r id="1"><code i:type="xsd:string">%s</code><size i:type="xsd:float">%s</size></r></rs>""",
        """
        <FMPXMLRESULT><METADATA><FIELD NAME="code" TYPE="TEXT"/><FIELD NAME="size" TYPE="NUMBER"/></METADATA>
        <RESULTSET><ROW RECORDID="1"><COL><DATA>%s</DATA></COL><COL><DATA>%s</DATA></COL></ROW></RESULTSET></FMPXMLRESULT>""",
        """
        <fmresultset><metadata><field-definition name="code" result="text"/><field-definition name="size" result="number"/></metadata>
        <resultset><record record-id="1"><field name="code"><data>%s</data></field><field name="size"><data>%s</data></field></record></resultset></fmresultset>""",
        """
        <mysqldump><database><table_structure name="t"><field Field="code" Type="char(5)"/><field Field="size" Type="decimal(4,1)"/></table_structure>
        <table_data name="t"><row><field name="id">1</field><field name="code">%s</field><field name="size">%s</field></row></table_data></database></mysqldump>""",
        """
        <Workbook xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="S"><Table>
        <Row><Cell><Data>id</Data></Cell><Cell><Data>zip</Data></Cell><Cell><Data ss:Type="String">size</Data></Cell></Row>
        <Row><Cell><Data>1</Data></Cell><Cell><Data ss:Type="String">%s</Data></Cell><Cell><Data ss:Type="Number">%s</Data></Cell></Row></Table></Worksheet></Workbook>"""
      })
  void aDeclaredTypeHoldsTomorrowsValues(String feed) {
    Proposal proposal = proposals.of(feed.formatted("12345", "3"));
    link.web.on("/feed", feed.formatted("01234", "3.5"));
    assertThat(stored(proposal)).singleElement().asString().endsWith("= 1|01234|3.5");
  }

  @Test
  void aDeclaredColumnThatIsAllNullTodayIsCopiedTomorrow() {
    String feed =
        """
        <Set><xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="R">
        <xs:element name="fax" type="xs:string"/></xs:element></xs:schema><R><id>1</id><price>%s</price>%s</R></Set>""";
    Proposal proposal = proposals.of(feed.formatted("2", ""));
    link.web.on("/feed", feed.formatted("2.5", "<fax>7</fax>"));
    assertThat(stored(proposal)).containsExactly("r(id) id|price|fax = 1|2.5|7");
  }

  @Test
  void aReferenceHasItsParentsType() {
    Proposal proposal =
        proposals.of("<feed><items><p id='A'/><p id='2'><t>x</t><t>y</t></p></items></feed>");
    assertThat(proposal.xml()).contains("<Alias>../@id</Alias><Type>Text<");
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES", "MARIADB"})
  void aSitesKeyIsDeclaredOrChecked(Engine engine) {
    try (Link sites = new Link(engine)) {
      aSitesKeyIsDeclaredOrChecked(sites);
    }
  }

  private static void aSitesKeyIsDeclaredOrChecked(Link link) {
    link.source.sql(
        "CREATE TABLE a (id INTEGER, \"the list\" INTEGER, track INTEGER, PRIMARY KEY (\"the list\", track))",
        "INSERT INTO a VALUES (1, 1, 1), (2, 1, 2), (3, 2, 1)",
        "CREATE TABLE calls (n INTEGER)");
    String steps =
        """
        <SyncTable><Name>a</Name><RowAlias>primary</RowAlias></SyncTable>
        <SyncTable><SQL>SELECT * FROM a</SQL><RowAlias>said</RowAlias><Key>track, id</Key>
          <Field><Name>id</Name><Alias>n</Alias></Field><Field><Name>track</Name></Field></SyncTable>
        <SyncTable><SQL>SELECT track AS id, id AS other FROM a</SQL><RowAlias>checked</RowAlias></SyncTable>
        <SyncTable><SQL>SELECT track FROM a</SQL><RowAlias>none</RowAlias></SyncTable>
        <RunSQL><SQL>INSERT INTO calls VALUES (1)</SQL></RunSQL>""";
    Proposal proposal = new Proposals(link).at(link.serve("t", steps), false);
    assertThat(proposal.xml())
        .containsSubsequence(
            "<Key>the list, track</Key>", "<Key>track, n</Key>", "<Key>other</Key>", "<Key></Key>");
    assertThat(proposal.keyless()).containsExactly("none");
    assertThat(link.source.rows("SELECT * FROM calls")).isEmpty();
  }
}
