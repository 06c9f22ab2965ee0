package rds.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.request.Report;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.OwnIdsSuite;

class LookupTest extends OwnIdsSuite {
  @Test
  void linksWhatMatchesAndKeepsLocalIds() {
    add(link.source, "Ada", "Ben", "");
    add(link.target, "", "Zoe", "Ben");
    link.source.sql("INSERT INTO regs (person, course) VALUES (1, 'clay'), (2, 'sails')");
    String steps = people(MATCH) + regs("");
    Outcome preview = link.run(steps, DRY_RUN).steps().get(0);
    assertThat(preview.rows())
        .filteredOn(row -> row.kind() == RowNote.Kind.LINK)
        .singleElement()
        .satisfies(
            row ->
                assertThat(row.key() + " " + row.detail())
                    .isEqualToIgnoringCase("hq=2 the local row id=3, by email=\"Ben\""));
    assertThat(link.target.rows("SELECT count(hq) FROM people")).containsExactly("0");

    Outcome people = link.sync(steps);
    assertThat(List.of(people.linked(), people.inserted(), people.updated()))
        .containsExactly(1L, 2L, 0L);
    assertThat(link.target.rows("SELECT id, hq FROM people WHERE id < 4 ORDER BY id"))
        .containsExactly("1|NULL", "2|NULL", "3|2");
    assertThat(relations(link.target)).contains("Ada|clay", "Ben|sails");
    assertQuiet(steps);
  }

  @Test
  void aCircleMayHaveAPlainForeignKeyAndALookupThatAllowsNoNull() {
    link.both(
        "CREATE TABLE teams (id INT PRIMARY KEY, leader INT NOT NULL)",
        "ALTER TABLE people ADD team INT" + engine.pick("", "", " REFERENCES teams (id)", ""));
    if (engine != Engine.SQLITE) {
      link.target.sql("ALTER TABLE people ADD FOREIGN KEY (team) REFERENCES teams (id)");
    }
    link.source.sql(
        "INSERT INTO teams VALUES (3, 7)", "INSERT INTO people (id, team) VALUES (7, 3)");
    String teams = link.serve("teams", "<SyncTable><Name>teams</Name></SyncTable>");
    String leader = fields("id") + "<Field><Name>leader</Name>" + LOOKUP + "</Field>";
    String hq = "<Field><Name>hq</Name><Alias>id</Alias></Field>";
    link.sync(
        Link.step(teams, "teams", "id", leader) + link.step("people", "hq", hq + fields("team")));
    assertThat(link.target.rows("SELECT hq, team FROM people p JOIN teams t ON leader = p.id"))
        .containsExactly("7|3");
  }

  @Test
  void aCircleMayHaveAPlainForeignKeyThatAllowsNoNull() {
    link.source.sql(
        "CREATE TABLE teams (id INT PRIMARY KEY, leader INT)",
        "ALTER TABLE people ADD team INT",
        "INSERT INTO teams VALUES (3, 7)",
        "INSERT INTO people (id, team) VALUES (7, 3)");
    link.target.sql(
        "CREATE TABLE teams (id INT PRIMARY KEY, leader INT, FOREIGN KEY (leader) REFERENCES people (id))",
        "ALTER TABLE people ADD team INT DEFAULT 0 NOT NULL");
    if (engine != Engine.SQLITE) {
      link.target.sql("ALTER TABLE people ADD FOREIGN KEY (team) REFERENCES teams (id)");
    }
    String teams = link.serve("teams", "<SyncTable><Name>teams</Name></SyncTable>");
    String leader = fields("id") + "<Field><Name>leader</Name>" + LOOKUP + "</Field>";
    String hq = "<Field><Name>hq</Name><Alias>id</Alias></Field>";
    link.sync(
        link.step("people", "hq", hq + fields("team")) + Link.step(teams, "teams", "id", leader));
    assertThat(link.target.rows("SELECT hq, team FROM people p JOIN teams t ON leader = p.id"))
        .containsExactly("7|3");
  }

  @Test
  void aPlainForeignKeyMayLeadToAStepThatLooksIdsUp() {
    link.source.sql(
        "CREATE TABLE seats (id INT PRIMARY KEY, person INT)",
        "CREATE TABLE tags (id INT PRIMARY KEY, seat INT)",
        "INSERT INTO people (id, email) VALUES (7, 'a@b')",
        "INSERT INTO seats VALUES (1, 7)",
        "INSERT INTO tags VALUES (1, 1)");
    link.target.sql(
        "CREATE TABLE seats (id INT PRIMARY KEY, person INT)",
        "CREATE TABLE tags (id INT PRIMARY KEY, seat INT, FOREIGN KEY (seat) REFERENCES seats (id))");
    String tags = link.serve("tags", "<SyncTable><Name>tags</Name></SyncTable>");
    String seats = link.serve("seats", "<SyncTable><Name>seats</Name></SyncTable>");
    String person = fields("id") + "<Field><Name>person</Name>" + LOOKUP + "</Field>";
    link.sync(
        Link.step(tags, "tags", "id", "") + people("") + Link.step(seats, "seats", "id", person));
    assertThat(link.target.rows("SELECT seat FROM tags")).containsExactly("1");
  }

  @Test
  void aChildsStepMayComeBeforeItsParents() {
    add(link.source, "Ada", "Ben");
    add(link.target, "Zoe");
    link.source.sql("INSERT INTO regs (person, course) VALUES (1, 'clay'), (2, 'sails')");
    String steps = regs("") + people("");
    link.sync(steps);
    assertThat(relations(link.target)).contains("Ada|clay", "Ben|sails");
    assertQuiet(steps);
  }

  @Test
  void twoTablesMayLookEachOtherUp() {
    link.both(
        "ALTER TABLE people ADD first_reg INT"
            + (engine == Engine.SQLITE ? " REFERENCES regs (id)" : ""));
    if (engine != Engine.SQLITE) {
      link.both("ALTER TABLE people ADD FOREIGN KEY (first_reg) REFERENCES regs (id)");
    }
    add(link.source, "Ada");
    add(link.target, "Zoe");
    link.target.sql("INSERT INTO regs (person, course) VALUES (1, 'own')");
    link.source.sql(
        "INSERT INTO regs (person, course) VALUES (1, 'clay')", "UPDATE people SET first_reg = 1");
    url =
        link.serve(
            "both",
            "<SyncTable><Name>people</Name><RowAlias>p</RowAlias></SyncTable>"
                + "<SyncTable><Name>regs</Name><RowAlias>r</RowAlias></SyncTable>");
    String steps =
        regs(DELETE + "<MaxDelete>100%</MaxDelete>")
            + people(
                "<Field><Name>first_reg</Name>" + LOOKUP.replace("people", "regs") + "</Field>");
    String first = "SELECT p.name, r.course FROM people p JOIN regs r ON r.id = p.first_reg";
    link.sync(steps);
    assertThat(link.target.rows(first)).containsExactly("Ada|clay");

    link.source.sql(
        "INSERT INTO regs (person, course) VALUES (1, 'sails')",
        "UPDATE people SET first_reg = 2",
        "DELETE FROM regs WHERE id = 1");
    link.sync(steps);
    assertThat(link.target.rows(first)).containsExactly("Ada|sails");
    assertQuiet(steps);
  }

  @Test
  void anAmbiguousMatchIsABadRow() {
    add(link.source, "Ada", "Ben", "Ben", "Cy");
    add(link.target, "Ada", "Ada", "Ben", "Cy");
    assertThat(link.failure(people(MATCH))).contains("3 bad rows", "ambiguous");
    Outcome outcome = link.sync(people(MATCH + SKIP));
    assertThat(List.of(outcome.linked(), outcome.inserted(), outcome.skipped()))
        .containsExactly(1L, 0L, 3L);
  }

  @Test
  void anUnknownReferenceIsABadRow() {
    add(link.source, "Ada", "Hidden", "Cy", "Dee", "Eve");
    link.source.sql(
        "UPDATE people SET boss = id - 1 WHERE id IN (3, 4)",
        "UPDATE people SET boss = 1 WHERE id = 5",
        "INSERT INTO regs (person, course) VALUES (1, 'clay'), (2, 'sails')");
    assertThat(link.failure(people(""))).containsIgnoringCase("hq=3: boss=2 is the hq of no row");
    assertThat(link.failure(people(SKIP) + regs("")))
        .containsIgnoringCase("person=2 is the hq of no row in people");
    assertThat(link.sync(people(SKIP) + regs(SKIP)).skipped()).isEqualTo(2);
    assertThat(relations(link.target)).containsExactly("Ada|NULL", "Ada|clay", "Eve|Ada");
  }

  @Test
  void aTableMayReferToItselfInAnyOrder() {
    add(link.target, "Cy");
    add(link.source, "Ada", "Ben", "Cy");
    link.source.sql(
        "UPDATE people SET boss = 2 WHERE id IN (1, 2)", "UPDATE people SET boss = 1 WHERE id = 3");
    String steps = people(MATCH + DELETE);
    assertThat(counts(link.sync(steps))).containsExactly(2L, 1L, 0L, 0L, 0L);
    assertThat(relations(link.target)).isEqualTo(relations(link.source));
    add(link.source, "Dee");
    link.source.sql("UPDATE people SET boss = 4", "DELETE FROM people WHERE id = 2");
    assertThat(counts(link.sync(steps))).containsExactly(1L, 2L, 1L, 0L, 0L);
    assertThat(relations(link.target)).isEqualTo(relations(link.source));
    assertQuiet(steps);
  }

  @Test
  void aNewParentMayTakeADeletedOnesUniqueValueAndBringChildren() {
    link.both("CREATE UNIQUE INDEX one_email ON people (email)");
    add(link.source, IntStream.range(0, 40).mapToObj(i -> "p" + i).toArray(String[]::new));
    link.source.sql("INSERT INTO regs (person, course) SELECT id, name FROM people");
    String steps = people(DELETE) + regs(DELETE);
    link.sync(steps);

    link.source.sql(
        "DELETE FROM regs WHERE id = 1",
        "UPDATE regs SET person = 3 WHERE id = 2",
        "DELETE FROM people WHERE id < 3",
        "INSERT INTO people (name, email) VALUES ('again', 'p0'), ('twice', 'p1')",
        "INSERT INTO regs (person, course) VALUES (41, 'clay'), (42, 'sails'), (5, 'knots')");
    Report report = link.run(steps);
    assertThat(report.failure()).isNull();
    assertThat(counts(report.steps().get(0))).containsExactly(2L, 0L, 2L, 0L, 0L);
    assertThat(counts(report.steps().get(1))).containsExactly(3L, 1L, 1L, 0L, 0L);
    assertThat(relations(link.target)).isEqualTo(relations(link.source));
    assertQuiet(steps);
  }

  /** Random edits on both sides, with enough rows that the sites compare. */
  @Test
  void comparingGivesWhatFetchingWould() {
    add(link.target, "p7", "p3");
    add(link.source, IntStream.range(0, 40).mapToObj(i -> "p" + i).toArray(String[]::new));
    link.both(
        "CREATE TABLE tags (person INT NOT NULL, tag INT NOT NULL, PRIMARY KEY (person, tag))");
    link.source.sql(
        "INSERT INTO regs (person, course) SELECT id, name FROM people",
        "INSERT INTO tags SELECT id, 1 FROM people");
    String tags = "SELECT p.name, t.tag FROM tags t JOIN people p ON p.id = t.person";
    String steps =
        people(MATCH + DELETE)
            + regs(DELETE)
            + Link.step(
                link.serve("tags", "<SyncTable><Name>tags</Name></SyncTable>"),
                "tags",
                "person, tag",
                DELETE + fields("tag") + "<Field><Name>person</Name>" + LOOKUP + "</Field>");
    link.sync(steps);
    Random random = new Random(7);
    for (int round = 0; round < 3; round++) {
      String name = "new" + round;
      String fresh = "(SELECT id FROM people WHERE name = '" + name + "')";
      int gone = 40 - round;
      add(link.source, name);
      add(link.target, name);
      link.source.sql(
          "UPDATE regs SET person = %s WHERE id = %d".formatted(fresh, 1 + random.nextInt(30)),
          "UPDATE tags SET person = %s WHERE person = %d".formatted(fresh, gone),
          "UPDATE people SET boss = %d WHERE id = %d".formatted(41 + round, 1 + random.nextInt(30)),
          "DELETE FROM regs WHERE person = " + gone,
          "DELETE FROM people WHERE id = " + gone);
      // The source's id, in a column of local ones, must not pass for right.
      link.target.sql("UPDATE regs SET person = 4 WHERE hq = 4");
      Report report = link.run(steps);
      assertThat(report.failure()).isNull();
      assertThat(report.steps()).allMatch(step -> step.received() < 5);
      assertThat(relations(link.target)).isEqualTo(relations(link.source));
      assertThat(link.target.rows(tags))
          .containsExactlyInAnyOrderElementsOf(link.source.rows(tags));
    }
    assertThat(link.run(steps).steps())
        .hasSize(3)
        .allMatch(step -> step.received() + step.changed() == 0);
  }
}
