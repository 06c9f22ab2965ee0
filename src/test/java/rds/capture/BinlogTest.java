package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.testing.Servers;
import rds.testing.TestDb;

/** Changes that the binary log does not give as rows, and the settings that it needs. */
@ParameterizedClass
@EnumSource(
    value = TrackedSource.class,
    names = {"MARIADB_LOG", "MYSQL_LOG"})
@Timeout(60)
class BinlogTest extends SourceSuite {
  @BeforeEach
  void fill() {
    link.target.sql("CREATE TABLE t (id INTEGER PRIMARY KEY, v VARCHAR(20))");
    link.source.sql(
        "CREATE TABLE t (v VARCHAR(20), id INTEGER PRIMARY KEY) PARTITION BY RANGE (id)"
            + " (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (MAXVALUE))",
        "INSERT INTO t (id, v) VALUES (1, 'a'), (2, 'b'), (11, 'c')");
    track("t");
    follow(WHOLE);
  }

  @Test
  void followsPartitionsAcrossTheLogsFiles() {
    link.source.sql("UPDATE t SET id = 12 WHERE id = 1", "FLUSH BINARY LOGS");
    assertThat(followed()).isEqualTo(1);
    link.source.sql("DELETE FROM t WHERE id = 11");
    followed();
    assertEqualTables();
    link.source.sql("ALTER TABLE t TRUNCATE PARTITION low");
    compared();
    assertEqualTables();
  }

  @Test
  void comparesAfterAStatementThatIsLoggedAsText() {
    link.source.sql("CREATE VIEW w AS SELECT * FROM t");
    link.sync(step);
    link.source.sql("SET binlog_format = STATEMENT", "/* BEGIN */ UPDATE w SET v = 'x'");
    compared();
    assertEqualTables();
  }

  @Test
  void aPreparedTransactionArrivesWhenItCommits() {
    link.source.sql("XA START 'x'", "DELETE FROM t WHERE id = 1", "XA END 'x'", "XA PREPARE 'x'");
    followed();
    assertThat(copy()).hasSize(3);
    link.source.sql("XA COMMIT 'x'");
    link.sync(step);
    assertEqualTables();
  }

  @Test
  void comparesAfterACompressedTransaction() {
    assumeTrue(source == TrackedSource.MYSQL_LOG, "MariaDB compresses for all sessions or none");
    link.source.sql("SET binlog_transaction_compression = ON", "UPDATE t SET v = REPEAT('x', 20)");
    compared();
    assertEqualTables();
  }

  @Test
  void anUpdateOfAParentCountsOnlyIfItCascades() {
    link.source.sql(
        "ALTER TABLE t REMOVE PARTITIONING",
        "CREATE TABLE p (note INTEGER, id INTEGER PRIMARY KEY)",
        "INSERT INTO p SELECT 0, id FROM t",
        "ALTER TABLE t ADD FOREIGN KEY (id) REFERENCES p (id) ON UPDATE CASCADE");
    compared();
    link.source.sql(
        "UPDATE p SET note = 1", "INSERT INTO p VALUES (0, 5)", "DELETE FROM p WHERE id = 5");
    assertThat(followed()).isZero();
    link.source.sql("UPDATE p SET id = 7 WHERE id = 1");
    compared();
    assertEqualTables();
  }

  @Test
  void followsAKeyOfMariaDbsUuidType() {
    assumeTrue(source == TrackedSource.MARIADB_LOG && System.getProperty("mysqld") == null);
    link.both("DROP TABLE t", "CREATE TABLE t (id UUID PRIMARY KEY, v VARCHAR(20))");
    link.source.sql("INSERT INTO t VALUES (UUID(), 'a'), (UUID(), 'b')");
    compared();
    link.source.sql(
        "INSERT INTO t VALUES ('123e4567-e89b-42d3-a456-426614170000', 'c')",
        "UPDATE t SET id = UUID() WHERE v = 'a'");
    assertThat(followed()).isEqualTo(2);
    assertEqualTables();
  }

  @Test
  void namesASettingThatIsWrongAndATableThatCannotBeFollowed() {
    link.source.sql("SET GLOBAL binlog_format = MIXED");
    try {
      assertThatThrownBy(() -> track("t")).hasMessageContaining(" binlog_format = 'ROW';");
    } finally {
      link.source.sql("SET GLOBAL binlog_format = ROW");
    }
    link.source.sql(
        "CREATE TABLE old (id INTEGER PRIMARY KEY) ENGINE = MyISAM",
        "CREATE TABLE odd (id DOUBLE PRIMARY KEY)");
    assertThatThrownBy(() -> track("old")).hasMessageContaining("InnoDB");
    assertThatThrownBy(() -> track("odd")).hasMessageContaining("--by triggers");
  }

  @Test
  void comparesAfterAChangeToADayThatDoesNotExist() {
    link.both("DROP TABLE t", "CREATE TABLE t (id DATE PRIMARY KEY, v VARCHAR(20))");
    link.source.sql("INSERT INTO t VALUES ('2020-03-02', 'a')");
    compared();
    link.source.sql(
        "SET sql_mode = ALLOW_INVALID_DATES",
        "INSERT INTO t VALUES ('2020-02-31', 'b')",
        "DELETE FROM t WHERE v = 'b'");
    compared();
  }

  /** Such a server logs no TRUNCATE of a session that has not chosen the table's database. */
  @Test
  void refusesALogThatLeavesOutDatabases() {
    assumeTrue(source == TrackedSource.MARIADB_LOG && System.getProperty("mysqld") == null);
    Servers.Server server =
        Servers.startMariaDb(
            "--log-bin=binlog", "--binlog-format=ROW", "--binlog-do-db=mysql", "--debug-no-sync");
    serveAs(
        new TestDb(engine(), server.url("mysql")).sql("CREATE TABLE t (id INTEGER PRIMARY KEY)"));
    assertThatThrownBy(() -> track("t")).hasMessageContaining("remove binlog_do_db");
  }

  @Test
  void namesALogThatIsOff() {
    assumeTrue(source == TrackedSource.MARIADB_LOG && System.getProperty("mysqld") == null);
    TestDb unlogged = engine().fresh().sql("CREATE TABLE t (id INTEGER PRIMARY KEY)");
    serveAs(unlogged);
    assertThatThrownBy(() -> track("t")).hasMessageContaining("set log_bin");
  }
}
