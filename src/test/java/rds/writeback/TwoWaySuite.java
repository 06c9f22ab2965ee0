package rds.writeback;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import rds.database.Session;
import rds.merge.base.BaseHead;
import rds.merge.base.Conflict;
import rds.merge.base.ConflictTable;
import rds.merge.base.Side;
import rds.merge.outcome.RowNote;
import rds.request.Report;
import rds.testing.EngineSuite;
import rds.testing.Link;
import rds.testing.TestDb;

/** An office and a branch that both edit customers and their orders, under the same keys. */
abstract class TwoWaySuite extends EngineSuite {
  static final String BOTH_WAYS = "<WriteBack>Insert, Update, Delete</WriteBack>" + DELETE;
  static final String CUSTOMERS = "SELECT id, email, phone FROM customers ORDER BY id";

  String url;

  /** Three customers, of which the first has an order, at the office alone. */
  void createTables(String onDelete) {
    link.both(
        "CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(20), phone VARCHAR(20), edited INT)",
        "CREATE TABLE orders (id INT PRIMARY KEY, customer INT NOT NULL, item VARCHAR(20),"
            + " FOREIGN KEY (customer) REFERENCES customers (id) "
            + onDelete
            + ")");
    link.source.sql(
        "INSERT INTO customers VALUES (1, 'a', '1', 0), (2, 'b', '2', 0), (3, 'c', '3', 0)",
        "INSERT INTO orders VALUES (1, 1, 'pot')");
    link.account = "north";
    url = link.serve("t", served("customers", "") + served("orders", ""));
  }

  static String served(String table, String more) {
    return ("<SyncTable><Name>%s</Name><RowAlias>%1$s</RowAlias><Key>id</Key><AllowInsert>%1$s</AllowInsert>"
            + "<AllowUpdate>%1$s</AllowUpdate><AllowDelete>%1$s</AllowDelete>%s</SyncTable>")
        .formatted(table, more);
  }

  String step(String table, String more) {
    return Link.step(url, table, "id", "<RowAlias>" + table + "</RowAlias>" + more);
  }

  String both(String more) {
    return step("customers", BOTH_WAYS + more) + step("orders", BOTH_WAYS + more);
  }

  Report run(String steps, Report.Status expected) {
    Report report = link.run(steps);
    assertThat(report.status()).as(report + "\n" + link.answers).isEqualTo(expected);
    return report;
  }

  Report ok(String steps) {
    return run(steps, Report.Status.OK);
  }

  /** Runs the steps, after which both sides have these rows, and nothing more moves. */
  void assertSettles(String steps, String query, String... rows) {
    ok(steps);
    assertThat(link.source.rows(query)).containsExactly(rows);
    assertThat(link.target.rows(query)).containsExactly(rows);
    assertThat(ok(steps).steps()).allMatch(step -> step.changed() + step.sent() == 0);
    assertThat(conflicts()).isEmpty();
  }

  static List<String> notes(Report report, RowNote.Kind kind) {
    return report.steps().stream()
        .flatMap(step -> step.rows().stream())
        .filter(note -> note.kind() == kind)
        .map(note -> (note.key() + " " + note.detail()).toLowerCase(Locale.ROOT))
        .toList();
  }

  List<Conflict> conflicts() {
    List<Conflict> conflicts = new ArrayList<>();
    try (Session session = link.target.database().session()) {
      BaseHead.all(session)
          .forEach(head -> new ConflictTable(session, head.step()).forEachOpen(conflicts::add));
    }
    return conflicts;
  }

  /** Each as its key, its column, and its three values. */
  List<String> held() {
    return conflicts().stream()
        .map(
            it ->
                "%s %s %s/%s/%s"
                    .formatted(it.key(), it.column(), it.base(), it.local(), it.source()))
        .map(text -> text.toLowerCase(Locale.ROOT))
        .sorted()
        .toList();
  }

  void keep(Side side) {
    keep(link.target, side);
  }

  static void keep(TestDb branch, Side side) {
    try (Session session = branch.database().session()) {
      BaseHead.all(session)
          .forEach(head -> new ConflictTable(session, head.step()).choose(null, side));
      session.commit();
    }
  }

  static void set(TestDb database, int id, String values) {
    database.sql("UPDATE customers SET " + values + " WHERE id = " + id);
  }
}
