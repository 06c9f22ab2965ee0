package rds.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import rds.merge.outcome.Outcome;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestSite.Result;

class KeylessTest extends JournalSuite {
  private static final String LOG = "CREATE TABLE log (n INT, note VARCHAR(20))";

  private String step(String more) {
    return link.step("log", "*", more);
  }

  private void assertEqualAndSettled(String steps, String... tables) {
    assertThat(dump(tables)).isEqualTo(dump(link.source, tables));
    assertThat(counts(link.sync(steps))).containsOnly(0L);
  }

  @Test
  void countsRepeatsAndTellsValuesApartExactly() {
    link.both(LOG);
    link.source.sql(
        "INSERT INTO log VALUES (1, 'a'), (1, 'a'), (1, 'a'), (NULL, NULL), (NULL, NULL), (2, 'B'), (3, '')");
    link.target.sql(
        "INSERT INTO log VALUES (1, 'a'), (NULL, NULL), (NULL, NULL), (NULL, NULL), (2, 'b'), (2, 'B'), (3, NULL)");
    List<String> before = dump("log");
    assertThat(command(step(DELETE), "--dry-run").out()).containsIgnoringCase("n=2, note=\"b\"");
    assertThat(dump("log")).isEqualTo(before);
    assertThat(counts(link.sync(step(DELETE)))).containsExactly(3L, 0L, 3L, 0L, 0L);
    assertEqualAndSettled(step(DELETE), "log");
  }

  @Test
  void undoesAndReplaysRandomEdits() {
    link.source.sql(LOG);
    link.target.sql("CREATE TABLE log (n INT, note VARCHAR(20), own INT DEFAULT 7)");
    Random random = new Random(1);
    String all = "SELECT n, note FROM log";
    for (int round = 0; round < 4; round++) {
      link.source.sql("DELETE FROM log WHERE n = " + round);
      link.source.insert(
          "log",
          IntStream.range(0, round == 0 ? 400 : 20)
              .mapToObj(i -> new Object[] {random.nextInt(60), random.nextBoolean() ? null : "x"})
              .toList());
      if (round == 2) {
        link.target.sql("INSERT INTO log SELECT DISTINCT n, note, own FROM log");
      }
      List<String> before = dump("log");
      String run = run(step(DELETE));
      assertThat(link.target.rows(all)).containsExactlyInAnyOrderElementsOf(link.source.rows(all));
      List<String> after = dump("log");
      site.ok("undo", run);
      assertThat(dump("log")).isEqualTo(before);
      String again = run(step(DELETE));
      assertThat(dump("log")).isEqualTo(after);
      if (round == 3) {
        site.ok("replay", "--since", again);
        assertThat(dump("log")).isEqualTo(after);
        link.target.sql("DELETE FROM log");
        link.target.insert("log", before.stream().map(KeylessTest::values).toList());
        site.ok("replay", "--since", again);
        assertThat(dump("log")).isEqualTo(after);
      }
    }
  }

  private static Object[] values(String dumped) {
    String[] parts = dumped.substring("log ".length()).split("\\|", -1);
    return new Object[] {Integer.valueOf(parts[0]), parts[1].equals("x") ? "x" : null, 7};
  }

  @Test
  void fetchesOnlyTheRowsThatDiffer() {
    link.source.sql(LOG).insert("log", numbered(0, 2000, i -> "v" + i));
    assertThat(link.sync(step(CREATE + DELETE)).inserted()).isEqualTo(2000);
    link.source.sql("INSERT INTO log VALUES (5, 'v5')", "DELETE FROM log WHERE n = 6");
    Outcome outcome = link.sync(step(DELETE));
    assertThat(counts(outcome)).containsExactly(1L, 0L, 1L, 0L, 0L);
    assertThat(outcome.received()).isEqualTo(2);
    assertEqualAndSettled(step(DELETE), "log");
  }

  @Test
  void guardsAgainstLostRowsButNotChangedOnes() {
    link.both(LOG, "INSERT INTO log VALUES (1, 'a')");
    link.source.sql("UPDATE log SET note = 'b'");
    assertThat(link.failure(step(DELETE + "<MaxDelete>0</MaxDelete>"))).contains("would delete 1");
    link.sync(step(DELETE));
    link.source.sql("DELETE FROM log");
    assertThat(link.failure(step(DELETE))).contains("would delete 1 of the 1 rows");
    assertThat(counts(link.sync(step("")))).containsOnly(0L);
    Result verified =
        site.piped("<Task>" + step("") + "</Task>", "verify", "-", "--db", link.target.url());
    assertThat(verified.status()).isEqualTo(3);
    assertThat(dump("log")).containsExactly("log 1|b");
  }

  @Test
  void writesAroundItsParentsAndSkipsBadRows() {
    link.both("CREATE TABLE p (id INT PRIMARY KEY)");
    link.source.sql(LOG, "INSERT INTO p VALUES (2), (3)");
    link.source.sql("INSERT INTO log VALUES (2, 'a'), (2, 'a'), (3, 'c'), (9, 'orphan')");
    link.target.sql(
        "CREATE TABLE log (n INT, note VARCHAR(20), FOREIGN KEY (n) REFERENCES p (id))",
        "INSERT INTO p VALUES (1), (3)",
        "INSERT INTO log VALUES (1, 'a'), (3, 'c')");
    String parents = link.serve("p", "<SyncTable><Name>p</Name></SyncTable>");
    String parentStep = Link.step(parents, "p", "id", DELETE);
    assertThat(link.failure(step(DELETE) + parentStep))
        .containsIgnoringCase("n=9, note=\"orphan\"");
    assertThat(counts(link.sync(step(DELETE + SKIP) + parentStep)))
        .containsExactly(2L, 0L, 1L, 0L, 1L);
    assertThat(dump("log", "p")).containsExactly("log 2|a", "log 2|a", "log 3|c", "p 2", "p 3");
  }

  @Test
  void comparesTypesThatHaveNoEquality() {
    assumeTrue(List.of(Engine.POSTGRES, Engine.MARIADB, Engine.SQLITE).contains(engine));
    boolean postgres = engine == Engine.POSTGRES;
    link.both(
        postgres
            ? "CREATE TABLE log (f REAL, j JSON, b BYTEA, a INT[], p POINT) PARTITION BY LIST ((f > 1))"
            : "CREATE TABLE log (f FLOAT, j JSON, b BLOB)");
    if (postgres) {
      link.both(
          "CREATE TABLE low PARTITION OF log FOR VALUES IN (false)",
          "CREATE TABLE high PARTITION OF log FOR VALUES IN (true)");
    }
    String row = postgres ? "(%s, '%s', '\\x00%s', '{1,NULL}', '(1,2)')" : "(%s, '%s', x'00%s')";
    String same = row.formatted("1.2345678", "[1]", "ff");
    link.both(
        "INSERT INTO log VALUES %s, %1$s, %s".formatted(same, row.formatted("0.5", "[]", "01")));
    link.source.sql("INSERT INTO log VALUES " + row.formatted("0.1234567", "[1, 2]", "fe"));
    link.target.sql(
        "INSERT INTO log VALUES %s, %s, %s"
            .formatted(
                same,
                row.formatted("0.1234568", "[1, 2]", "fe"),
                row.formatted("0.1234567", "[1,2]", "fe")));
    assertThat(counts(link.sync(step(DELETE)))).containsExactly(1L, 0L, 3L, 0L, 0L);
    assertThat(counts(link.sync(step(DELETE)))).containsOnly(0L);
    assertThat(link.target.rows("SELECT COUNT(*) FROM log")).containsExactly("4");
  }

  @Test
  void putsRightWhatATriggerOverwrites() {
    assumeTrue(List.of(Engine.POSTGRES, Engine.MARIADB, Engine.SQLITE).contains(engine));
    link.both(LOG, "INSERT INTO log VALUES (1, 'a')");
    link.source.sql("INSERT INTO log VALUES (1, 'a'), (2, 'b')");
    switch (engine) {
      case POSTGRES ->
          link.target.sql(
              "CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note = ''t''; RETURN NEW; END'",
              "CREATE TRIGGER stamp BEFORE INSERT ON log FOR EACH ROW EXECUTE FUNCTION stamp()");
      case SQLITE ->
          link.target.sql(
              "CREATE TRIGGER stamp AFTER INSERT ON log BEGIN UPDATE log SET note = 't' WHERE rowid = NEW.rowid; END");
      default -> {
        link.target.sql(
            "CREATE TRIGGER stamp BEFORE INSERT ON log FOR EACH ROW SET NEW.note = 't'");
        assertThat(link.failure(step(DELETE))).contains("stamp", "changes or drops it");
        return;
      }
    }
    String run = run(step(DELETE));
    assertEqualAndSettled(step(DELETE), "log");
    site.ok("undo", run);
    assertThat(dump("log")).containsExactly("log 1|a");
  }
}
