package rds.bench;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import rds.Threads;
import rds.Words;
import rds.capture.triggers.Tracking;
import rds.capture.triggers.Tracking.By;
import rds.database.Session;
import rds.protocol.WaitHeader;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.LoggingServers;
import rds.testing.Servers;
import rds.testing.TestSite;

/**
 * What tracking costs. Arguments: {@code writes}, an engine, and {@code triggers} or {@code log},
 * for the application's writes; {@code idle} and the rows, for a run with nothing to do; or {@code
 * crowd} and the callers.
 */
public final class Tracked {
  private Tracked() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "writes" -> writes(Engine.valueOf(args[1].toUpperCase(Locale.ROOT)), By.named(args[2]));
      case "idle" -> idle(Integer.parseInt(args[1]));
      default -> crowd(Integer.parseInt(args[1]));
    }
  }

  /** Commits do not wait for the disk here, which would hide the tracking's share. */
  private static void writes(Engine engine, By by) throws SQLException {
    List<People> tables = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      tables.add(People.create(by == By.LOG ? LoggingServers.fresh(engine) : engine.fresh()));
      tables.get(i).fill(1, 100_000);
    }
    try (Link link = new Link(tables.get(1).db(), People.create(engine.fresh()).db())) {
      link.tracking(all -> all.track("people", List.of(), by));
      String step = copying(link);
      // A run starts the log's reader, and waits until it is idle again.
      writes(tables, by, by == By.LOG ? () -> link.sync(step) : () -> {});
    }
  }

  private static String copying(Link link) {
    return Link.step(link.serve("t", Live.SERVED.replaceAll("</?Task>", "")), "people", "id", "");
  }

  private static void writes(List<People> tables, By by, Runnable settle) throws SQLException {
    Figures figures = new Figures();
    Engine engine = tables.get(0).db().engine();
    for (int round = 0; round < 9; round++) {
      for (People table : tables) {
        settle.run();
        String kind = table.equals(tables.get(0)) ? "untracked" : "tracked";
        try (Connection connection = DriverManager.getConnection(table.db().url())) {
          JdbcTemplate jdbc = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
          if (engine == Engine.SQLITE) {
            jdbc.execute("PRAGMA journal_mode = WAL");
            jdbc.execute("PRAGMA synchronous = OFF");
          }
          String update = "UPDATE people SET visits = visits + 1 WHERE id ";
          figures.time(
              kind + ", singly",
              () -> IntStream.range(0, 1000).forEach(i -> jdbc.update(update + "= ?", 1 + i * 97)));
          String range = "BETWEEN %d AND %d".formatted(round * 10_000 + 1, round * 10_000 + 10_000);
          figures.time(kind, () -> jdbc.update(update + range));
        }
      }
    }
    String title = tables.get(0).title(100_000) + ", tracked by " + by.word() + ": ";
    figures.row(
        title + "1,000 updates of one row", List.of("tracked, singly"), "untracked, singly", "");
    figures.row(title + "one update of 10,000", List.of("tracked"), "untracked", "");
  }

  /** The rows are only keys, so that ten million are soon made. */
  private static void idle(int rows) {
    try (Link link = new Link(Engine.POSTGRES)) {
      link.both(
          "CREATE TABLE people (id BIGINT)",
          "INSERT INTO people SELECT generate_series(1, %d)".formatted(rows),
          "ALTER TABLE people ADD PRIMARY KEY (id)",
          "VACUUM ANALYZE people");
      try (Session session = link.source.database().session()) {
        new Tracking(session).track("people", List.of());
      }
      String step = copying(link);
      link.sync(step);
      Figures figures = new Figures();
      IntStream.range(0, 150)
          .forEach(i -> figures.time(i < 50 ? "warming" : "idle", () -> link.sync(step)));
      figures.row(
          "An idle run of %,d tracked rows, with new connections".formatted(rows),
          "idle",
          Words.bytes(link.run(step).bytes()));
    }
  }

  /** Each caller waits, fetches the changes, and waits again, as a live task does. */
  private static void crowd(int callers) throws IOException, InterruptedException {
    People source = Live.people(Servers.startPostgres(), "office");
    source.fill(1, 1000);
    try (Served office = new Served()) {
      Live.serve(office, source.db(), By.TRIGGERS);
      String url = office.url + "/RDSResponder?task=People";
      String start = position(TestSite.send("GET", url).body());
      Path threads = Path.of("/proc/" + office.server.process.pid() + "/task");
      Semaphore fetched = new Semaphore(0);
      AtomicInteger refused = new AtomicInteger();
      int before = threads.toFile().list().length;
      for (int i = 0; i < callers; i++) {
        Threads.named("caller").newThread(() -> call(url, start, fetched, refused)).start();
        Thread.sleep(20);
      }
      Thread.sleep(1000);
      String waiting =
          "waiting: %+d threads, %s connections"
              .formatted(
                  threads.toFile().list().length - before,
                  source
                      .db()
                      .rows("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'rds'")
                      .get(0));
      Figures figures = new Figures();
      for (int round = 0; round < 7; round++) {
        Thread.sleep(1000);
        source.db().sql("UPDATE people SET visits = visits + 1 WHERE id = 1");
        figures.time("last", () -> fetched.acquireUninterruptibly(callers));
      }
      figures.row(
          "Until the last of %d live callers has a change".formatted(callers),
          "last",
          waiting + "; " + refused + " refusals");
    }
  }

  private static void call(String url, String start, Semaphore fetched, AtomicInteger refused) {
    try {
      for (String since = start; ; ) {
        HttpRequest.Builder ask =
            HttpRequest.newBuilder(URI.create(url))
                .POST(
                    BodyPublishers.ofString(
                        "<Request version='1'><Rows alias='row' since='%s'><Column name='id'/><Column name='visits'/></Rows></Request>"
                            .formatted(since)));
        HttpResponse<String> answer =
            TestSite.HTTP.send(
                ask.copy().header(WaitHeader.HEADER, "25").build(), BodyHandlers.ofString());
        if (answer.body().contains("changed=\"true\"")) {
          answer = TestSite.HTTP.send(ask.build(), BodyHandlers.ofString());
        }
        if (answer.body().contains("<visits>")) {
          since = position(answer.body());
          fetched.release();
        } else if (answer.statusCode() != 200) {
          refused.incrementAndGet();
          Thread.sleep(5000);
        }
      }
    } catch (IOException | InterruptedException e) {
      // The site has stopped.
    }
  }

  private static String position(String stream) {
    return stream.replaceFirst("(?s).*?position=\"([^\"]+).*", "$1");
  }
}
