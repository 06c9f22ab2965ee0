package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import rds.capture.triggers.Tracking;
import rds.testing.Engine;
import rds.testing.Servers;
import rds.testing.TestDb;

/** What administrators do to a PostgreSQL database whose table is tracked. */
class PostgresTrackingTest extends FollowSuite {
  private String role;

  @Override
  Engine engine() {
    return Engine.POSTGRES;
  }

  @BeforeEach
  void fill() {
    role = "r_" + link.source.rows("SELECT current_database()").get(0);
    link.both("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
    link.source.sql("INSERT INTO t VALUES (1, 'a'), (2, 'b')", "CREATE ROLE " + role + " LOGIN");
  }

  private TestDb asRole() {
    return new TestDb(engine(), link.source.url().replace("user=postgres", "user=" + role));
  }

  private void write(String table) {
    link.source.sql(
        "INSERT INTO %s SELECT MAX(id) + 1, 'new' FROM %1$s".formatted(table),
        "UPDATE %s SET v = v || '!'".formatted(table),
        "DELETE FROM %s WHERE id = (SELECT MIN(id) FROM %1$s)".formatted(table));
  }

  @Test
  void writesGoOnWhileTheLogIsOutOfReachAndThenArrive() {
    link.source.sql("ALTER TABLE t OWNER TO " + role, "GRANT ALL ON SCHEMA public TO " + role);
    tracking(asRole(), all -> all.track("t", List.of()));
    follow(WHOLE);
    String[][] changes = {
      {"ALTER TABLE LOG RENAME TO gone", "ALTER TABLE gone RENAME TO LOG"},
      {"ALTER TABLE LOG OWNER TO postgres", "ALTER TABLE LOG OWNER TO ROLE"},
      {"REVOKE ALL ON LOG FROM ROLE", "GRANT ALL ON LOG TO ROLE"},
      {"REVOKE ALL ON SCHEMA public FROM PUBLIC, ROLE", "GRANT ALL ON SCHEMA public TO ROLE"},
      {
        "ALTER TABLE LOG ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
        "ALTER TABLE LOG DISABLE ROW LEVEL SECURITY"
      },
      {"ALTER TABLE t DISABLE TRIGGER LOG_update", "ALTER TABLE t ENABLE ALWAYS TRIGGER LOG_update"}
    };
    String log = log();
    for (String[] change : changes) {
      link.source.sql(change[0].replace("LOG", log).replace("ROLE", role));
      write("t");
      assertThat(listed().whole()).as(change[0]).isFalse();
      link.source.sql(change[1].replace("LOG", log).replace("ROLE", role));
      compared();
      assertEqualTables();
    }
    link.source.sql(
        "REASSIGN OWNED BY %s TO postgres; DROP OWNED BY %1$s; DROP ROLE %1$s".formatted(role));
    compared();
    write("t");
    assertThat(followed()).isEqualTo(2);
    link.source.sql("DROP TABLE " + log, "TRUNCATE t", "INSERT INTO t VALUES (9, 'z')");
    warned("rds track");
  }

  @Test
  void writesGoOnInARenamedSchema() {
    track("t");
    follow(WHOLE);
    link.source.sql("ALTER SCHEMA public RENAME TO shop");
    write("shop.t");
    TestDb shop = new TestDb(engine(), link.source.url() + "&currentSchema=shop");
    tracking(shop, all -> assertThat(all.list().get(0).state()).contains("track it again"));
    link.source.sql("ALTER SCHEMA shop RENAME TO public");
    compared();
    assertEqualTables();
  }

  @Test
  void aKeyThatForbidsNullCanBeTruncated() {
    link.source.sql("CREATE DOMAIN code AS INTEGER NOT NULL", "ALTER TABLE t ALTER id TYPE code");
    track("t");
    follow(WHOLE);
    link.source.sql("TRUNCATE t");
    compared();
    assertThat(copy()).isEmpty();
  }

  @Test
  void valuesThatChangeWithNoWriteArrive() {
    link.source.sql("CREATE TYPE e AS ENUM ('a', 'b')", "ALTER TABLE t ALTER v TYPE e USING v::e");
    track("t");
    follow(WHOLE);
    for (String change :
        List.of("ALTER TYPE e RENAME VALUE 'a' TO 'c'", "ALTER TABLE t ALTER v TYPE e USING 'b'")) {
      link.source.sql(change);
      compared();
      assertEqualTables();
    }
    link.source.sql("VACUUM ANALYZE");
    assertThat(followed()).isZero();
  }

  @Test
  void aReplicasWritesAreLoggedOrElseTheTriggersAreOutOfDate() {
    track("t");
    follow(WHOLE);
    String replica = "SET session_replication_role = replica";
    link.source.sql(replica, "UPDATE t SET v = 'x' WHERE id = 1");
    assertThat(followed()).isEqualTo(1);
    link.source.sql("ALTER TABLE t ENABLE TRIGGER USER", replica, "DELETE FROM t WHERE id = 1");
    warned("rds track");
  }

  @Test
  void noPublicationTakesWhatTrackingAdds() {
    track("t");
    link.source.sql("CREATE PUBLICATION p FOR ALL TABLES");
    assertThat(link.source.rows("SELECT tablename FROM pg_publication_tables"))
        .containsExactly("t");
  }

  @Test
  void aStandbyComparesAndFollowsOnceItIsPromoted() throws IOException {
    Servers.Server server = Servers.startPostgres("fsync=off");
    serveAs(new TestDb(engine(), server.url("postgres")));
    link.source.sql(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    track("t");
    follow(WHOLE);
    write("t");
    link.source.sql("CHECKPOINT");
    Files.createFile(Path.of(link.source.rows("SHOW data_directory").get(0), "standby.signal"));
    Servers.crash(server);
    warned("standby");
    link.source.sql("SELECT pg_promote()");
    compared();
    write("t");
    assertThat(followed()).isEqualTo(2);
  }

  @Test
  void aLoginThatOnlyReadsComparesAndOneThatMayWriteKeepsItsRights() {
    track("t");
    link.source.sql("GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + role);
    TestDb owner = serveAs(asRole());
    follow(WHOLE);
    warned("read-only");
    owner.sql("UPDATE t SET v = 'x'");
    warned("read-only");
    owner.sql(
        "GRANT ALL ON ALL TABLES IN SCHEMA public TO " + role, "ALTER TABLE t ENABLE TRIGGER USER");
    tracking(owner, all -> all.track("t", List.of()));
    compared();
    owner.sql("UPDATE t SET v = 'y'");
    assertThat(followed()).isEqualTo(2);
    owner.sql(
        "ALTER ROLE %s SET default_transaction_read_only = on".formatted(role), "DELETE FROM t");
    warned("standby");
  }

  @Test
  void aPolicyHidesKeysAndIsFollowedOnlyIfItReadsItsOwnRow() {
    track("t");
    link.source.sql(
        "CREATE TABLE allowed (v TEXT)",
        "GRANT ALL ON ALL TABLES IN SCHEMA public TO " + role,
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY p ON t USING (lower(v) IN ('a', 'b') OR v = current_user)");
    TestDb owner = serveAs(asRole());
    follow(WHOLE);
    owner.sql("INSERT INTO t VALUES (7777, 'secret')", "UPDATE t SET v = 'hidden' WHERE id = 2");
    assertThat(changes(position()).body()).contains("<id>2</id>").doesNotContain(">7777<");
    followed();
    assertThat(copy()).containsExactly("1|a");
    owner.sql("ALTER POLICY p ON t USING (v <> 'secret')");
    compared();
    assertThat(copy()).containsExactly("1|a", "2|hidden");
    owner.sql("ALTER POLICY p ON t USING (v IN (SELECT v FROM allowed))");
    warned("does not list");
    owner.sql("INSERT INTO allowed VALUES ('a')");
    warned("does not list");
    owner.sql("ALTER POLICY p ON t USING (now() > '2000-01-01')");
    warned("the time");
  }

  @Test
  void triggersOfVersionOneWorkUntilTheyAreReplaced() {
    track("t");
    String log = log();
    link.source.sql(
        "UPDATE rds_tracked SET set_up = substr(set_up, 4)",
        "ALTER TABLE rds_tracked SET LOGGED",
        "ALTER TABLE rds_batches SET LOGGED",
        "ALTER TABLE " + log + " SET LOGGED");
    follow(WHOLE);
    write("t");
    assertThat(followed()).isEqualTo(2);
    assertThat(listed().state()).contains("earlier release");
    write("t");
    tracking(link.source, Tracking::upgrade);
    assertThat(listed().whole()).isTrue();
    assertThat(
            link.source.rows(
                "SELECT relname FROM pg_class WHERE relname LIKE 'rds%' AND relpersistence = 'p'"))
        .isEmpty();
    compared();
    assertEqualTables();
  }
}
