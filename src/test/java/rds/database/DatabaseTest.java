package rds.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLTransientException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestDb;

class DatabaseTest {
  @Test
  void aPoolSaysAtOnceWhyALoginIsRefused() {
    TestDb db = Engine.POSTGRES.fresh();
    db.sql("CREATE USER fired");
    Address address = new Address(db.url().replace("user=postgres", "user=fired"), null, null);
    try (Database pool = Database.pooled(address, getClass().getClassLoader(), 1)) {
      pool.session().close();
      db.sql(
          "ALTER USER fired NOLOGIN",
          "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE usename = 'fired'");
      assertThatThrownBy(pool::session).hasMessageContaining("not permitted to log in");
      assertThatThrownBy(pool::session)
          .hasMessageContaining("not permitted to log in")
          .cause()
          .isNotInstanceOf(SQLTransientException.class);
    }
  }

  @Test
  void mySqlSettingsThatWouldRoundValuesAreRefused() {
    TestDb db = Engine.MARIADB.fresh();
    assertThatThrownBy(Database.of(new DriverManagerDataSource(db.url()))::session)
        .hasMessageContaining("useServerPrepStmts=true");
  }

  @Test
  void aMissingRightToTemporaryTablesIsNamed() {
    TestDb db = Engine.MARIADB.fresh();
    db.sql(
        "CREATE TABLE t (id INT)",
        "CREATE USER clerk@localhost",
        "GRANT SELECT ON t TO clerk@localhost");
    try (Session session =
        new TestDb(db.engine(), db.url().replace("user=root", "user=clerk")).database().session()) {
      WorkTable work = WorkTable.of(session.table("t").orElseThrow(), List.of(), 0);
      assertThatThrownBy(() -> session.dialect().create(work))
          .hasMessageContaining("CREATE TEMPORARY TABLES");
    }
  }

  @Test
  void aScaleOutsideItsDigitsLosesNothingInANewTable() {
    try (Link link = new Link(Engine.POSTGRES.fresh(), Engine.H2.fresh())) {
      link.source.sql(
          "CREATE TABLE t (id INT, big NUMERIC(2, -3), small NUMERIC(2, 5))",
          "INSERT INTO t VALUES (1, 12000, 0.00034)");
      link.sync(link.step("t", "id", "<CreateTable>true</CreateTable>"));
      assertThat(link.target.rows("SELECT id FROM t WHERE big = 12000 AND small = 0.00034"))
          .containsExactly("1");
    }
  }

  @Test
  void aPoolNeverHandsOutAConnectionThatHasJustDied() {
    TestDb db = Engine.POSTGRES.fresh();
    try (Database pool = Database.pooled(db.address(), getClass().getClassLoader(), 1)) {
      long backend;
      try (Session session = pool.session()) {
        backend = session.count("SELECT pg_backend_pid()");
      }
      db.sql("SELECT pg_terminate_backend(" + backend + ", 5000)");
      try (Session session = pool.session()) {
        assertThat(session.count("SELECT pg_backend_pid()")).isNotEqualTo(backend);
      }
    }
  }
}
