package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import rds.Threads;
import rds.capture.triggers.Tracking;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** A source and a copy that follows it. */
abstract class FollowSuite {
  static final String DELETE = "<DeleteMissing>true</DeleteMissing><MaxDelete>100%</MaxDelete>";
  static final String WHOLE = "<Name>t</Name><Key>id</Key><Track>t</Track>";

  Link link;
  String step;

  abstract Engine engine();

  Tracking.By by() {
    return Tracking.By.TRIGGERS;
  }

  TestDb freshSource() {
    return engine().fresh();
  }

  @BeforeEach
  final void openLink() {
    link = new Link(freshSource(), engine().fresh());
  }

  @AfterEach
  final void closeLink() {
    if (link != null) {
      link.close();
    }
  }

  static void tracking(TestDb db, Consumer<Tracking> work) {
    try (Session session = db.database().session()) {
      work.accept(new Tracking(session));
    }
  }

  void track(String... tables) {
    Stream.of(tables).forEach(table -> link.tracking(all -> all.track(table, List.of(), by())));
  }

  void untrack(String table) {
    link.tracking(
        all -> {
          all.untrack(table);
          return table;
        });
  }

  /** Serves this step, and makes the first run into {@code t}. */
  void follow(String served) {
    step = Link.step(link.serve("t", "<SyncTable>" + served + "</SyncTable>"), "t", "id", DELETE);
    link.sync(step);
  }

  /** Runs, and gives the rows received. The run must not compare in full. */
  long followed() {
    List<String> before = link.target.rows("SELECT compared FROM rds_positions");
    Outcome outcome = link.sync(step);
    assertThat(link.target.rows("SELECT compared FROM rds_positions")).isEqualTo(before);
    return outcome.received();
  }

  /** Runs. The run must compare in full. */
  void compared() {
    List<String> before = link.target.rows("SELECT compared FROM rds_positions");
    link.sync(step);
    assertThat(link.target.rows("SELECT compared FROM rds_positions")).isNotEqualTo(before);
  }

  /** Runs. The run must say why it compares, and leave the copy equal. */
  void warned(String reason) {
    assertThat(link.run(step).warnings()).singleElement().asString().contains(reason);
    assertEqualTables();
  }

  /** Has the responder use another login from now on, and gives the one that it had. */
  TestDb serveAs(TestDb login) {
    Link old = link;
    old.close();
    link = new Link(login, old.target);
    return old.source;
  }

  /** The name of the one change log. */
  String log() {
    return link.source.rows("SELECT log FROM rds_tracked").get(0);
  }

  Tracking.Tracked listed() {
    return link.tracking(all -> all.list().get(0));
  }

  String position() {
    return link.target.rows("SELECT reached FROM rds_positions").get(0);
  }

  HttpResponse<String> changes(String position) {
    String ask =
        "<Request version='1'><Rows alias='row' since=\"%s\"><Column name='id'/></Rows></Request>"
            .formatted(position);
    URI url = URI.create(step.replaceFirst(".*<URL>(.*)</URL>.*", "$1"));
    return TestSite.HTTP
        .sendAsync(
            HttpRequest.newBuilder(url).POST(HttpRequest.BodyPublishers.ofString(ask)).build(),
            HttpResponse.BodyHandlers.ofString())
        .join();
  }

  List<String> copy() {
    return link.target.rows("SELECT id, v FROM t ORDER BY id");
  }

  void assertEqualTables() {
    assertThat(copy()).isEqualTo(link.source.rows("SELECT id, v FROM t ORDER BY id"));
  }

  /** A writer whose transaction stays open. */
  Connection writer(String sql) throws SQLException {
    Connection connection = DriverManager.getConnection(link.source.url());
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(10);
      statement.execute(sql);
    }
    return connection;
  }

  /** A wait that a change must end, and that nothing has ended before it. */
  void assertWokenBy(String change) {
    CompletableFuture<Optional<Boolean>> wait = Threads.start("wait", () -> link.awaitChange(step));
    assertThatThrownBy(() -> wait.get(300, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    link.source.sql(change);
    assertThat(wait.join()).contains(true);
  }
}
