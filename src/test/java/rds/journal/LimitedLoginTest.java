package rds.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** Runs and their undo, by a login that may not read all that they change. */
@ParameterizedClass
@EnumSource(names = {"POSTGRES", "MARIADB"})
class LimitedLoginTest {
  @Parameter Engine engine;

  private TestDb owner;
  private String login;
  private Link link;
  private TestSite site;

  @BeforeEach
  void open(@TempDir Path home) {
    owner = engine.fresh();
    String user = "clerk_" + owner.url().replaceAll(".*/|\\?.*", "");
    login = engine == Engine.POSTGRES ? user : user + "@'127.0.0.1'";
    owner.sql(
        "CREATE USER " + login,
        "CREATE TABLE p (id %s PRIMARY KEY, k INT UNIQUE, note VARCHAR(9))"
            .formatted(
                engine.pick("INT GENERATED ALWAYS AS IDENTITY", "INT AUTO_INCREMENT", "", "")),
        "INSERT INTO p (k, note) VALUES (1, 'mine'), (2, 'mine')");
    if (engine == Engine.MARIADB) {
      grant("CREATE, CREATE TEMPORARY TABLES ON *", "ALL ON rds_commits");
    }
    link =
        new Link(
            Engine.SQLITE.fresh(),
            new TestDb(engine, owner.url().replaceFirst("user=\\w+", "user=" + user)));
    link.source.sql("CREATE TABLE p (k INT)", "INSERT INTO p VALUES (2)");
    site = new TestSite(home);
  }

  @AfterEach
  void close() {
    if (site != null) {
      site.close();
      link.close();
    }
  }

  private void grant(String... rights) {
    for (String right : rights) {
      owner.sql("GRANT %s TO %s".formatted(right, login));
    }
  }

  private String run() {
    String task =
        "<Task>%s</Task>".formatted(link.step("p", "k", "<DeleteMissing>true</DeleteMissing>"));
    return JournalSuite.id(site.piped(task, "run", "-", "--db", link.target.url(), "--json"));
  }

  private void addUnreadableChildren() {
    owner.sql(
        "CREATE TABLE c (k INT, FOREIGN KEY (k) REFERENCES p (k) ON DELETE CASCADE)",
        "INSERT INTO c VALUES (1)");
    grant("ALL ON p");
  }

  @Test
  void aRunMayCascadeIntoATableThatItCannotReadAndItsUndoNamesThatTable() {
    addUnreadableChildren();
    assertThat(site.rds("undo", run()).toString()).containsPattern("cascade to (public.)?c\\b");
    assertThat(owner.rows("SELECT * FROM p ORDER BY 1")).containsExactly("1|1|mine", "2|2|mine");
  }

  @Test
  void undoDoesNotCascadeIntoATableThatItCannotRead() {
    addUnreadableChildren();
    link.source.sql("INSERT INTO p VALUES (1), (3)");
    String run = run();
    owner.sql("INSERT INTO c VALUES (3)");
    assertThat(site.rds("undo", run).err()).containsPattern("cascade to (public.)?c,.*--db");
    assertThat(owner.rows("SELECT k FROM c ORDER BY 1")).containsExactly("1", "3");
    owner.sql("DELETE FROM c WHERE k = 3");
    site.ok("undo", run, "--db", owner.url());
    assertThat(owner.rows("SELECT k FROM p ORDER BY 1")).containsExactly("1", "2");
  }

  @Test
  void aCascadeIsJournalledWhereAPolicyLetsNoRowBeLocked() {
    assumeTrue(engine == Engine.POSTGRES, "MariaDB has no policies");
    addUnreadableChildren();
    grant("ALL ON c");
    owner.sql(
        "ALTER TABLE c ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY reads ON c FOR SELECT USING (true)");
    site.ok("undo", run(), "--db", owner.url());
    assertThat(owner.rows("SELECT k FROM c ORDER BY 1")).containsExactly("1");
  }

  @Test
  void undoTakesNoRowThatAPolicyHides() {
    assumeTrue(engine == Engine.POSTGRES, "MariaDB has no policies");
    addUnreadableChildren();
    grant("ALL ON c");
    owner.sql(
        "ALTER TABLE c ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY few ON c USING (k < 3)",
        "ALTER TABLE p ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY every ON p USING (true)");
    link.source.sql("INSERT INTO p VALUES (1), (3)");
    String run = run();
    owner.sql("INSERT INTO c VALUES (3)");
    assertThat(site.rds("undo", run).err()).contains("cascade to c,");
    assertThat(owner.rows("SELECT k FROM c ORDER BY 1")).containsExactly("1", "3");
    owner.sql("DELETE FROM c WHERE k = 3");
    site.ok("undo", run);
    assertThat(owner.rows("SELECT k FROM p ORDER BY 1")).containsExactly("1", "2");
  }

  @Test
  void aTriggerMayWriteATableThatTheLoginCannotRead() {
    owner.sql("CREATE TABLE audit (k INT)");
    if (engine == Engine.POSTGRES) {
      owner.sql(
          "CREATE FUNCTION f() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql"
              + " AS 'BEGIN INSERT INTO audit VALUES (OLD.k); RETURN OLD; END'");
    }
    owner.sql(
        "CREATE TRIGGER f AFTER DELETE ON p FOR EACH ROW "
            + engine.pick("EXECUTE FUNCTION f()", "INSERT INTO audit VALUES (OLD.k)", "", ""));
    grant("ALL ON p");
    site.ok("undo", run());
    assertThat(owner.rows("SELECT * FROM audit")).containsExactly("1");
    assertThat(owner.rows("SELECT k FROM p ORDER BY 1")).containsExactly("1", "2");
  }

  @Test
  void undoSaysWhichColumnsItCouldNotBringBack() {
    grant("SELECT (k), INSERT (k), UPDATE (k), DELETE ON p");
    assertThat(site.rds("undo", run()).toString()).contains("no values for the columns that");
    assertThat(site.rds("undo", run(), "--db", owner.url()).toString())
        .contains("no values for id, note");
  }
}
