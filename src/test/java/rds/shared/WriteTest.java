package rds.shared;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rds.Progress;
import rds.Threads;
import rds.database.Session;
import rds.database.WriteConflict;
import rds.testing.Engine;
import rds.testing.SharedNode;
import rds.testing.TestDb;

/** Statements on one node, and their effect on all. */
class WriteTest extends SharedSuite {
  private static final String T5 =
      "CREATE TABLE t5 (id INTEGER PRIMARY KEY, value INTEGER, note TEXT); INSERT INTO t5 (id, value) VALUES (10, 0), (11, 0)";

  @Test
  void ofTwoWritesToOneRowTheLaterCommitWinsAndWritesToDifferentRowsBothHold() {
    SharedNode one = following("one");
    SharedNode two = following("two");
    SharedNode three = following("three");
    one.written(T5);

    AtomicInteger tries = new AtomicInteger();
    WriteConflict.retry(
        () -> {
          try (Session session = begin(one, "UPDATE t5 SET value = 1 WHERE id = 10")) {
            if (tries.getAndIncrement() == 0) {
              three.written("UPDATE t5 SET value = 3, note = 'three' WHERE id = 10");
              two.awaitRows("SELECT value FROM t5 WHERE id = 10", "3");
            }
            session.commit();
            return true;
          }
        });
    assertThat(tries).hasValue(2);
    nodes.forEach(node -> node.awaitRows("SELECT value, note FROM t5 WHERE id = 10", "1|three"));

    try (Session first = begin(one, "UPDATE t5 SET value = 5 WHERE id = 10")) {
      three.written("UPDATE t5 SET value = 6 WHERE id = 11");
      first.commit();
    }
    nodes.forEach(node -> node.awaitRows("SELECT value FROM t5", "5", "6"));
    SharedNode.awaitEqual(nodes);
  }

  @Test
  void concurrentWritersLoseNoIncrementAndNoNewRow() {
    Stream.of("a", "b", "c").forEach(this::following);
    nodes.get(0).written(T5);
    String sql =
        "UPDATE t5 SET value = value + 1 WHERE id = 10; INSERT INTO t5 (note) VALUES (hex(randomblob(8)))";
    nodes.stream()
        .map(node -> node.site().site().shared().named(schema))
        .map(
            member ->
                Threads.start(
                    "writer",
                    () ->
                        IntStream.range(0, 10)
                            .mapToObj(i -> member.write(sql, new Progress()))
                            .toList()))
        .toList()
        .forEach(Threads::join);

    join("late").awaitRows("SELECT max(value), count(DISTINCT note) FROM t5", "30|30");
    SharedNode.awaitEqual(nodes);
  }

  @Test
  void writesThatFitAloneButNotTogetherAreRejectedAlikeEverywhere() {
    SharedNode a = following("a");
    SharedNode b = following("b");
    a.written(
        """
        CREATE TABLE parent (id INTEGER PRIMARY KEY, code TEXT UNIQUE);
        CREATE TABLE child (id INTEGER PRIMARY KEY, parent REFERENCES parent ON DELETE CASCADE);
        INSERT INTO parent VALUES (1, 'a'), (2, 'b'), (3, 'c')""");
    List<List<String>> races =
        List.of(
            List.of("INSERT INTO parent VALUES (4, 'x')", "INSERT INTO parent VALUES (5, 'x')"),
            List.of("INSERT INTO child VALUES (1, 1)", "DELETE FROM parent WHERE id = 1"),
            List.of("DELETE FROM parent WHERE id = 2", "INSERT INTO child VALUES (2, 2)"),
            List.of("DROP TABLE child", "INSERT INTO child VALUES (3, 3)"),
            List.of("INSERT INTO parent VALUES (6, 'y')", "ALTER TABLE parent ADD more"));
    for (List<String> race : races) {
      try (Session slower = begin(a, race.get(0))) {
        b.written(race.get(1));
        assertThatThrownBy(slower::commit).as(race.get(0)).isInstanceOf(WriteConflict.class);
      }
    }
    assertThat(
            join("late").rows("SELECT id FROM parent UNION ALL SELECT -id FROM child ORDER BY 1"))
        .containsExactly("-3", "-2", "2", "3", "5");
    SharedNode.awaitEqual(nodes);
  }

  @Test
  void aLateNodeAcceptsRowsWhoseCheckNoLongerHolds() {
    SharedNode early = join("early");
    early.written(
        "CREATE TABLE offers (id INTEGER PRIMARY KEY, made TEXT CHECK (made >= CURRENT_TIMESTAMP)); INSERT INTO offers VALUES (1, CURRENT_TIMESTAMP)");
    early.awaitRows("SELECT made < CURRENT_TIMESTAMP FROM offers", "1");
    assertThat(join("late").dump()).isEqualTo(early.dump());
  }

  /** The same statements in a plain SQLite file are the measure. */
  @Test
  void anyStatementsEndAsTheyWouldInOneFile() {
    SharedNode writer = join("writer");
    SchemaMember member = writer.site().site().shared().named(schema);
    TestDb plain =
        new TestDb(Engine.SQLITE, "jdbc:sqlite:" + folder.resolve("plain") + "?foreign_keys=on");
    List<String> values =
        List.of(
            "NULL",
            "1",
            "'1'",
            "0.1 + 0.2",
            "-9223372036854775808",
            "9e999",
            "1e-320",
            "''",
            "'a'",
            "'A'",
            "' é😀'''",
            "x''",
            "x'00c3a9'",
            "'b' || char(0) || 'c'",
            "'2026-01-02T03:04:05Z'");
    List<String> forms =
        List.of(
            "INSERT OR IGNORE INTO p (id, code, v, n) VALUES (#, ?, ?, ?)",
            "REPLACE INTO p (id, code, v, n) VALUES (#, ?, ?, ?)",
            "UPDATE OR REPLACE p SET id = #, v = ? WHERE id = #",
            "UPDATE OR IGNORE p SET code = ?, n = ? WHERE id > #",
            "DELETE FROM p WHERE id = #",
            "INSERT OR IGNORE INTO [c d] SELECT ifnull(?, 0), #, id, ? FROM p WHERE id >= #",
            "UPDATE OR IGNORE [c d] SET k = upper(k), b = ? WHERE j < #",
            "DELETE FROM [c d] WHERE j = #");
    Random random = new Random(8);
    List<List<String>> scripts = new ArrayList<>();
    scripts.add(
        List.of(
            "CREATE TABLE p (id INTEGER PRIMARY KEY, code TEXT UNIQUE, v, n NUMERIC(5, 2), twice AS (2 * id))",
            "CREATE TABLE [c d] (k TEXT COLLATE NOCASE, j INT, p REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, b BLOB, PRIMARY KEY (j, k)) WITHOUT ROWID"));
    for (int i = 0; i < 60; i++) {
      scripts.add(
          random
              .ints(4, 0, forms.size())
              .mapToObj(
                  form ->
                      Pattern.compile("[#?]")
                          .matcher(forms.get(form))
                          .replaceAll(
                              hole ->
                                  hole.group().equals("#")
                                      ? "" + random.nextInt(6)
                                      : values.get(random.nextInt(values.size()))))
              .toList());
    }
    scripts.add(
        List.of(
            "INSERT INTO p (id, code) VALUES (20, 'x'), (21, 'y')",
            "INSERT INTO [c d] VALUES ('k', 9, 20, 1)",
            "ALTER TABLE p ADD w DEFAULT 7",
            "UPDATE p SET w = 8 WHERE id = 20",
            "ALTER TABLE p DROP v"));
    scripts.add(
        List.of(
            "UPDATE p SET code = code || '!' WHERE id >= 20",
            "UPDATE p SET code = iif(id = 20, 'y', 'x') WHERE id >= 20"));
    scripts.add(
        List.of(
            "ALTER TABLE p RENAME TO q",
            "DROP TABLE q",
            "CREATE TABLE p (id INTEGER PRIMARY KEY)"));
    for (List<String> script : scripts) {
      plain.sql(script.toArray(String[]::new));
      member.write(String.join(";\n", script), new Progress());
      for (String table : List.of("p", "c d")) {
        assertThat(SharedNode.dump(writer.db(), table))
            .as("%s", script)
            .isEqualTo(SharedNode.dump(plain, table));
      }
    }
    assertThat(join("late").dump()).isEqualTo(writer.dump());
  }

  @Test
  void whatCannotGoThroughTheLogIsRefusedAndPublishesNothing() throws Exception {
    SharedNode node = join("node");
    assertThat(node.written("BEGIN;" + T5 + "; COMMIT;")).contains("t5: 0 received, 2 inserted");
    node.written(
        "CREATE TABLE k (k TEXT PRIMARY KEY, t REFERENCES t5 DEFERRABLE INITIALLY DEFERRED)");
    List<String> before = node.dump();
    String change = "UPDATE t5 SET value = 9;";

    assertFails(
        node.write(change + "INSERT INTO t5 (id) VALUES (10)"),
        1,
        "Statement 2",
        "UNIQUE",
        "nothing was written");
    assertFails(node.write(change + "INSERT INTO k VALUES (NULL, 10)"), 1, "cannot be NULL");
    assertFails(node.write(change + "INSERT INTO k VALUES ('a', 99)"), 1, "A row of k would refer");
    assertFails(node.write("UPDATE t5 SET note = CAST(x'ff' AS TEXT)"), 1, "not valid UTF-8");
    assertFails(node.write(change + "COMMIT"), 2, "does not take: COMMIT");
    assertFails(node.write("CREATE TABLE loose (a)"), 2, "needs a PRIMARY KEY");
    assertFails(
        node.write("CREATE TRIGGER x AFTER INSERT ON t5 BEGIN DELETE FROM k; END"),
        2,
        "does not take");
    assertFails(node.write("PRAGMA query_only = OFF"), 2, "does not take");
    assertFails(node.write("DELETE FROM rds_shared"), 2, "Only the log");
    assertFails(node.write("<Task/>"), 2, "rds run");
    assertFails(node.write("-- nothing"), 2, "no statement");
    assertFails(node.site().rds("track", "t5", "--db", schema), 2, "Tracking");
    assertFails(
        node.site().rds("database", "add", schema, "jdbc:sqlite:x"), 2, "is a shared schema");
    assertFails(
        node.site().rds("shared", "join", "default", "--kafka", broker.address()),
        2,
        "another name");
    assertFails(
        node.site().rds("shared", "join", "../x", "--kafka", broker.address()), 2, "letters");
    String task = "<Task><RunSQL><SQL>DELETE FROM t5</SQL></RunSQL></Task>";
    assertFails(
        node.site().piped(task, "run", "-", "--db", "jdbc:sqlite:" + node.file()), 1, "readonly");
    node.written("UPDATE t5 SET value = value; CREATE TABLE IF NOT EXISTS t5 (id PRIMARY KEY)");

    assertThat(node.dump()).isEqualTo(before);
    assertThat(broker.end(topic)).isEqualTo(2);
  }
}
