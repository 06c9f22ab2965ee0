package rds.database;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rds.Failure;
import rds.Limit;
import rds.database.schema.Table;
import rds.merge.WriteTransaction;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestDb;
import rds.value.FieldType;
import rds.value.ValueType;

/** Every session starts clean, on the database that is there now, and holds nobody up for long. */
class SessionTest {
  @AfterEach
  void restoreLimit() {
    System.clearProperty(Limit.LOCK_SECONDS.property());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          POSTGRES | SET search_path = other       | SELECT count(*) WHERE current_schema() IS NULL
          POSTGRES | SET ROLE pg_monitor           | SELECT count(*) WHERE current_user <> session_user
          POSTGRES | CREATE TEMP TABLE x (a int)   | SELECT count(to_regclass('x'))
          MARIADB  | SET @x = 1                    | SELECT count(@x)
          MARIADB  | USE mysql                     | SELECT database() = 'mysql'
          SQLITE   | PRAGMA recursive_triggers = 1 | PRAGMA recursive_triggers
          H2       | SET @x = 1                    | SELECT count(@x)
          """)
  void whatAUsersStatementSetsEndsWithItsSession(Engine engine, String statement, String isSet) {
    try (Database pool = pool(engine.fresh())) {
      try (Session session = pool.session()) {
        session.execute(Query.of(statement));
        session.commit();
        assertThat(session.count(isSet)).isOne();
      }
      try (Session session = pool.session()) {
        assertThat(session.count(isSet)).isZero();
      }
    }
  }

  @Test
  void soDoesWhatAQuerySetsButOtherwiseTheConnectionIsKept() {
    try (Database pool = pool(Engine.MARIADB.fresh())) {
      long first = read(pool, "SELECT CONNECTION_ID()");
      assertThat(read(pool, "SELECT CONNECTION_ID()")).isEqualTo(first);
      assertThat(read(pool, "SELECT @n := ifnull(@n, 0) + 1")).isOne();
      assertThat(read(pool, "SELECT @n := ifnull(@n, 0) + 1")).isOne();
    }
  }

  @Test
  void aFailedCleanUpSkipsNoOther() {
    TestDb db = Engine.MARIADB.fresh().sql("CREATE TABLE t (id INT)");
    try (Database pool = pool(db)) {
      try (Session session = pool.session()) {
        session.onClose("INSERT INTO t VALUES (1)");
        session.onClose("DROP TABLE missing");
      }
      assertThat(db.rows("SELECT * FROM t")).containsExactly("1");
    }
  }

  @Test
  void aRestartedTransactionKeepsItsLockAndLeavesNone() {
    TestDb db = Engine.POSTGRES.fresh().sql("CREATE TABLE t (id INT)");
    String locks =
        "SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database"
            + " WHERE locktype = 'advisory' AND datname = current_database()";
    try (WriteTransaction transaction = WriteTransaction.open(db.database(), 7)) {
      transaction.beginWriting();
      transaction.session().update("INSERT INTO t VALUES (1)");
      transaction.restart();
      assertThat(db.rows(locks)).containsExactly("1");
      transaction.beginWriting();
      transaction.session().update("INSERT INTO t VALUES (2)");
      assertThat(db.rows("SELECT * FROM t")).isEmpty();
      transaction.commit();
      assertThat(db.rows(locks)).containsExactly("0");
    }
    assertThat(db.rows("SELECT * FROM t")).containsExactly("2");
  }

  @Test
  void ddlThatWouldCommitIsRefusedOnceWritingHasBegun() {
    try (WriteTransaction transaction = WriteTransaction.open(Engine.H2.fresh().database(), 7)) {
      transaction.beginWriting();
      assertThatThrownBy(() -> transaction.session().define("CREATE TABLE t (id INT)"))
          .isInstanceOf(IllegalStateException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE", "WAL"})
  void aReplacedSqliteFileIsOpenedAgain(String journal) throws IOException {
    TestDb db = sqlite(journal, 1);
    try (Database pool = pool(db)) {
      assertThat(read(pool, "SELECT v FROM t")).isOne();
      db.sql("UPDATE t SET v = 9");
      Files.move(file(sqlite(journal, 2)), file(db), REPLACE_EXISTING);
      assertThat(read(pool, "SELECT v FROM t")).isEqualTo(2);

      try (WriteTransaction transaction = WriteTransaction.open(pool, 0)) {
        transaction.beginWriting();
        transaction.session().update("UPDATE t SET v = 9");
        Files.move(file(sqlite(journal, 3)), file(db), REPLACE_EXISTING);
        assertThatThrownBy(transaction::commit).hasMessageContaining("was replaced");
      }
      assertThat(read(pool, "SELECT v FROM t")).isEqualTo(3);
    }
  }

  @Test
  void aTableThatCannotRollBackIsRecognisedUnderAnyMode() {
    TestDb db = Engine.MARIADB.fresh().sql("CREATE TABLE t (id INT) ENGINE=MyISAM");
    TestDb ansi = new TestDb(db.engine(), db.url() + "&sessionVariables=sql_mode=ANSI");
    try (Session session = ansi.database().session()) {
      Table table = session.table("t").orElseThrow();
      assertThatThrownBy(() -> session.dialect().checkTransactional(table))
          .hasMessageContaining("t is a MyISAM table");
    }
  }

  @Test
  void aServerThatLogsStatementsTakesRowsOrIsNamed() {
    TestDb db = Engine.freshMySql();
    db.sql(
        "CREATE TABLE t (id INT PRIMARY KEY)",
        "CREATE USER unlogged@localhost",
        "GRANT ALL ON * TO unlogged@localhost",
        "SET GLOBAL binlog_format = 'STATEMENT'");
    TestDb limited = new TestDb(db.engine(), db.url().replace("user=root", "user=unlogged"));
    try (Link link = new Link(sqlite("DELETE", 1), db);
        Link other = new Link(link.source, limited)) {
      String more = "<Field><Name>id</Name><Alias>v</Alias></Field>";
      assertThat(other.failure(other.step("t", "id", more))).contains("binlog_format=STATEMENT");
      assertThat(link.sync(link.step("t", "id", more)).inserted()).isOne();
    } finally {
      db.sql("SET GLOBAL binlog_format = 'ROW'");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRES, SELECT * FROM busy",
    "POSTGRES, LOCK TABLE busy",
    "MARIADB, SELECT * FROM busy",
    "MARIADB, LOCK TABLES busy WRITE"
  })
  void aWaitForATableLockIsGivenUp(Engine engine, String holder) throws SQLException {
    System.setProperty(Limit.LOCK_SECONDS.property(), "1");
    try (Link link =
            new Link(sqlite("DELETE", 1), engine.fresh().sql("CREATE TABLE busy (v BIGINT)"));
        Connection application = DriverManager.getConnection(link.target.url())) {
      link.source.sql("ALTER TABLE t ADD extra TEXT");
      String step = Link.step(link.serve("t"), "busy", "v", "<CreateTable>true</CreateTable>");
      application.setAutoCommit(false);
      application.createStatement().execute(holder);

      Failure failure = link.run(step).failure();
      assertThat(failure).hasMessageContainingAll("busy", "holds a lock");
      assertThat(failure.kind()).isEqualTo(Failure.Kind.PASSING);
    }
  }

  private static Database pool(TestDb db) {
    return Database.pooled(db.address(), SessionTest.class.getClassLoader(), 1);
  }

  private static long read(Database database, String query) {
    long[] value = {0};
    try (Session session = database.session()) {
      session.scan(
          Query.of(query),
          ResultColumn.first(List.of(ValueType.of(FieldType.NUMBER))),
          row -> value[0] = (long) Double.parseDouble(row.text(0)));
    }
    return value[0];
  }

  private static TestDb sqlite(String journal, int value) {
    return Engine.SQLITE
        .fresh()
        .sql(
            "PRAGMA journal_mode = " + journal,
            "CREATE TABLE t (v INT)",
            "INSERT INTO t VALUES (" + value + ")");
  }

  private static Path file(TestDb db) {
    return Path.of(db.url().substring("jdbc:sqlite:".length()));
  }
}
