package rds.bench;

import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import rds.site.tasks.Document;
import rds.site.tasks.Documents;
import rds.site.tasks.Schedule;
import rds.testing.TestSite;
import rds.testing.Visitor;

/** How long the admin's pages take with 500 request tasks, 500 response tasks and 100,000 runs. */
public final class Pages {
  private Pages() {}

  public static void main(String[] args) throws IOException {
    try (Served served = new Served()) {
      fill(served.site);
      Visitor admin = served.start();
      Figures figures = new Figures();
      List<String> pages =
          List.of(
              "",
              "requests",
              "requests/3",
              "responses",
              "responses/4",
              "runs",
              "runs?task=3",
              "runs?status=FAILED",
              "runs?task=3&status=PARTIAL",
              "runs?status=OK&before=500",
              "runs/50000",
              "accounts",
              "databases");
      for (String page : pages) {
        IntStream.range(0, 21).forEach(i -> figures.time(page, () -> admin.page(page)));
      }
      String slowest = Collections.max(pages, Comparator.comparing(figures::median));
      figures.row(
          "The slowest of %d admin pages, with 1,000 tasks and 100,000 runs"
              .formatted(pages.size()),
          slowest,
          "/admin/" + slowest);
    }
  }

  private static void fill(TestSite site) {
    Documents documents = site.site().documents();
    for (int i = 0; i < 500; i++) {
      String request = TestSite.members("http://127.0.0.1:1/" + i, "");
      Schedule yearly = Schedule.cron(i % 60 + " " + i % 24 + " 29 2 *", "Europe/Paris");
      documents.put(
          Document.Kind.REQUEST,
          new Documents.Edit("Request " + i, request, yearly, true),
          "bench");
      String response = "<Task><SyncTable><SQL>SELECT " + i + " AS n</SQL></SyncTable></Task>";
      site.site()
          .grants()
          .grant(
              documents.put(
                  Document.Kind.RESPONSE, new Documents.Edit("Response " + i, response), "bench"),
              "public",
              false);
    }
    JdbcTemplate store =
        new JdbcTemplate(
            new DriverManagerDataSource(
                "jdbc:sqlite:" + site.home.folder().resolve("store.sqlite")));
    store.update(
        """
        WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 100000)
        INSERT INTO runs (task, name, kind, starter, status, started, millis, bytes, changed, error_kind, error)
        SELECT 3 + i % 500 * 2, 'Request ' || (i % 500), 'SYNC', 'schedule', iif(i % 19, 'OK', 'FAILED'),
          (unixepoch() - 100000 + i) * 1000, i % 997, i % 9973, i % 97, 'FAILED', iif(i % 19, NULL, 'It answered 404.')
        FROM n
        """);
    store.update(
        "INSERT INTO run_steps SELECT id, 0, 'ccMembers', changed, changed, 0, 0, 0, 0, 0, 0, 0 FROM runs");
    store.update(
        "UPDATE timetable SET last_run = (SELECT max(id) FROM runs WHERE runs.task = timetable.task)");
    store.update(
        "UPDATE timetable SET failures = (SELECT count(error) FROM runs WHERE id = last_run)");
  }
}
