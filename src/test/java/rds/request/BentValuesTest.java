package rds.request;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import rds.testing.Engine;
import rds.testing.Link;

/** Columns and values that one engine hides, cuts or bends. */
class BentValuesTest {
  private static final String CREATE = "<CreateTable>true</CreateTable>";
  private static final String ALL = "SELECT * FROM t ORDER BY 1";

  private static Link link(Engine source, Engine target) {
    return new Link(source.fresh(), target.fresh());
  }

  /** Enough rows for a second run to compare digests. */
  private static List<Object[]> rows(Object value) {
    return IntStream.range(0, 40).mapToObj(i -> new Object[] {i, value}).toList();
  }

  private static void syncTwice(Link link, String more) {
    link.sync(link.step("t", "id", more));
    assertThat(link.sync(link.step("t", "id", more)).received()).isZero();
  }

  @Test
  void aNameThatPostgresCutsIsFilledInBothDirections() {
    String table =
        "CREATE TABLE t (id INT PRIMARY KEY, \"" + "Наименование_".repeat(4) + "\" TEXT)";
    for (Link each :
        List.of(link(Engine.SQLITE, Engine.POSTGRES), link(Engine.POSTGRES, Engine.SQLITE))) {
      try (Link link = each.both(table)) {
        link.source.insert("t", rows("one"));
        syncTwice(link, CREATE);
        assertThat(link.target.rows(ALL)).isEqualTo(link.source.rows(ALL));
      }
    }
  }

  @Test
  void invisibleColumnsArrive() {
    try (Link link = link(Engine.MARIADB, Engine.SQLITE)) {
      link.source
          .sql("CREATE TABLE t (id INT PRIMARY KEY, b INT INVISIBLE)")
          .insert("t (id, b)", rows(42));
      syncTwice(link, CREATE);
      assertThat(link.target.rows(ALL)).first().isEqualTo("0|42");
    }
  }

  @Test
  void anInheritedRowComesOnce() {
    try (Link link = link(Engine.POSTGRES, Engine.SQLITE)) {
      link.source.sql(
          "CREATE TABLE t (id INT)",
          "CREATE TABLE served () INHERITS (t)",
          "CREATE TABLE below () INHERITS (served)",
          "CREATE TABLE other () INHERITS (t)",
          "INSERT INTO t VALUES (1); INSERT INTO served VALUES (2); INSERT INTO below VALUES (3); INSERT INTO other VALUES (4)");
      String url =
          link.serve(
              "t",
              "<SyncTable><Name>t</Name></SyncTable><SyncTable><Name>served</Name><RowAlias>served</RowAlias></SyncTable>");
      link.sync(
          Link.step(url, "t", "id", CREATE)
              + Link.step(url, "served", "id", CREATE + "<RowAlias>served</RowAlias>"));
      assertThat(link.target.rows(ALL)).containsExactly("1", "4");
      assertThat(link.target.rows("SELECT id FROM served ORDER BY 1")).containsExactly("2", "3");
    }
  }

  @Test
  void paddingIsNoPartOfAValue() {
    try (Link link = link(Engine.POSTGRES, Engine.SQLITE)) {
      link.source.sql(
          "CREATE TABLE t (id char(6) PRIMARY KEY, v char(4))",
          "INSERT INTO t VALUES (' A1', 'x')");
      link.target.sql(
          "CREATE TABLE t (id TEXT PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (' A1', 'old')");
      link.sync(link.step("t", "id", ""));
      assertThat(link.target.rows(ALL)).containsExactly(" A1|x");

      String released =
          "<Response task='t' version='1'><Rows alias='row'><Columns><Column name='id' type='Text' kind='char'/>"
              + "</Columns><row><id> A1   </id></row></Rows><End rows='1'/></Response>";
      assertThat(link.sync(Link.step(link.web.on("/old", released), "t", "id", "")).changed())
          .isZero();
    }
  }

  @Test
  void mySqlStoresOnlyLabelsAndWholeYears() {
    try (Link link = link(Engine.SQLITE, Engine.MARIADB)) {
      link.source.sql(
          "CREATE TABLE t (id INT PRIMARY KEY, e TEXT, s TEXT, y INT)",
          "INSERT INTO t VALUES (1, '1', 'a,c', 1999), (2, 'it''s \\ 😀', '', 0), (3, '2', NULL, NULL), (4, 'X', NULL, NULL),"
              + " (5, NULL, '3', NULL), (6, NULL, 'a,B', NULL), (7, NULL, NULL, 25)");
      link.target.sql(
          "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('5', 'x', '1', 'it''s \\\\ 😀'), s SET('a', 'b', 'c'), y YEAR)");
      for (int run = 0; run < 2; run++) {
        assertThat(link.sync(link.step("t", "id", "<BadRows>Skip</BadRows>")).skipped())
            .isEqualTo(5);
        assertThat(link.target.rows("SELECT id, s, y + 0 FROM t ORDER BY 1"))
            .containsExactly("1|a,c|1999", "2||0");
      }
    }
  }

  @Test
  void aFloatWithAScaleArrivesAsItIsShown() {
    String table = "CREATE TABLE t (id INT PRIMARY KEY, v FLOAT(10, 6))";
    for (Engine target : List.of(Engine.POSTGRES, Engine.MARIADB)) {
      try (Link link = link(Engine.MARIADB, target)) {
        link.source.sql(table).insert("t", rows(126.752251));
        link.target.sql(target == Engine.MARIADB ? table : table.replace("FLOAT", "numeric"));
        syncTwice(link, "");
        assertThat(link.target.rows("SELECT DISTINCT CONCAT(v) FROM t"))
            .containsExactly("126.752251");
      }
    }
  }

  @Test
  void sqliteDatesThatAreNumbersStaySo() {
    try (Link link = link(Engine.SQLITE, Engine.SQLITE)) {
      link.source
          .sql("CREATE TABLE t (id INTEGER PRIMARY KEY, at DATETIME)")
          .insert("t", rows(1700000000123L))
          .sql(
              "INSERT INTO t VALUES (50, 1700000000), (51, 2460000.5), (52, -5), (53, '2024-01-02 03:04:05')");
      syncTwice(link, CREATE);
      String read = "SELECT quote(at) FROM t ORDER BY id";
      assertThat(link.target.rows(read)).isEqualTo(link.source.rows(read));
    }
  }

  @Test
  void decimalsInACreatedSqliteTableAreNumbersOrRefused() {
    for (String type : List.of("numeric(8, 2)", "numeric(38, 10)", "numeric")) {
      try (Link link = link(Engine.POSTGRES, Engine.SQLITE)) {
        link.source
            .sql("CREATE TABLE t (id INT PRIMARY KEY, v " + type + ")")
            .insert("t", rows(9.5))
            .sql("INSERT INTO t VALUES (50, 100), (51, 25)");
        syncTwice(link, CREATE);
        assertThat(link.target.rows("SELECT v / 2 FROM t WHERE v > 20 ORDER BY v"))
            .containsExactly("12.5", "50.0");
        if (!type.contains("(8")) {
          link.source.sql("INSERT INTO t VALUES (60, 9007199254740993), (61, 1234567890123456.7)");
          assertThat(link.failure(link.step("t", "id", ""))).contains("2 bad rows", "more digits");
        }
      }
    }
  }
}
