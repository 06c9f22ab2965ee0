package rds.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.site.cluster.Cluster;
import rds.site.history.RunHistory;
import rds.site.history.RunRecord;
import rds.site.tasks.Document;
import rds.site.tasks.Documents;
import rds.site.tasks.Schedule;
import rds.testing.Engine;
import rds.testing.Program;
import rds.testing.Servers;
import rds.testing.StoreKind;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.Web;

/**
 * Three nodes as processes, and 100 tasks. It prints how long the fail-over took, which is as for
 * users with {@code -Dcluster.leaseSeconds=20}.
 */
class ClusterIT {
  private static final int TASKS = 100;
  private static final Duration LONG = Duration.ofMinutes(3);

  @TempDir Path folder;
  private final Web web = new Web();
  private final Map<String, Program> nodes = new HashMap<>();
  private final TestDb data = Engine.POSTGRES.fresh();
  private Servers.Server server;
  private TestSite site;

  @AfterEach
  void stop() {
    nodes.values().forEach(Program::close);
    Optional.ofNullable(site).ifPresent(TestSite::close);
    web.close();
  }

  @Test
  void eachFiringRunsOnceThroughADeadNodeAndARestartOfTheStore() throws Exception {
    server = Servers.startPostgres("fsync=off");
    site = StoreKind.onPostgres(folder.resolve("home"), data);
    site.ok("cluster", "create", server.url("postgres"));
    // Each run leaves a tally, which commits with its rows.
    data.sql("CREATE TABLE tally (task int)");
    startNodes();

    fire(0, TASKS);
    awaitTally(TASKS, TASKS);
    assertThat(runs()).hasSize(TASKS).allMatch(run -> run.status() == RunRecord.Status.OK);

    killANodeInMidRun();

    Servers.crash(server);
    await().atMost(LONG).ignoreExceptions().until(() -> up().size() == 2);
    int before = tally();
    fire(TASKS, TASKS + 10);
    awaitTally(TASKS + 10, before + 10);
    for (Cluster.Node node : up()) {
      assertThat(TestSite.send("GET", node.url() + "/health").statusCode()).isEqualTo(200);
    }
    for (Program node : nodes.values()) {
      assertThat(node.output()).doesNotContain("\tat ");
    }
  }

  private void killANodeInMidRun() throws Exception {
    // Live tasks, until each node follows one. Their feed cannot tell of changes, so they rest.
    int live = 0;
    while (live == 0 || liveRuns().map(RunRecord::node).distinct().count() < 3) {
      site.request(
          "Live" + live,
          TestSite.members(web.on("/live" + live, TestSite.stream("live=" + live)), ""),
          "--live");
      long added = ++live;
      if (live % 6 == 0) {
        await()
            .atMost(LONG)
            .until(
                () ->
                    liveRuns()
                            .filter(run -> run.status() == RunRecord.Status.OK)
                            .map(RunRecord::name)
                            .distinct()
                            .count()
                        == added);
      }
    }
    // More runs are held open than two nodes have threads for, so each node has some.
    CountDownLatch rest = new CountDownLatch(1);
    int held = 12;
    for (int i = 0; i < held; i++) {
      web.on(
          "/" + i, Web.pausing(TestSite.streamStart(i + "=second"), rest, TestSite.streamEnd(1)));
      site.ok("task", "disable", "Task" + i);
      site.ok("task", "enable", "Task" + i);
    }
    await()
        .atMost(LONG)
        .until(
            () ->
                up().stream().allMatch(node -> node.running() >= 4)
                    && requests("/\\d+") == TASKS + held);

    Cluster.Node victim = up().get(0);
    List<String> followed =
        liveRuns().filter(run -> victim.name().equals(run.node())).map(RunRecord::name).toList();
    Instant killed = Instant.now();
    nodes.get(victim.url()).close();
    rest.countDown();

    awaitTally(TASKS, TASKS + held);
    await()
        .atMost(LONG)
        .until(
            () ->
                liveRuns()
                    .filter(run -> run.started().isAfter(killed))
                    .map(RunRecord::name)
                    .toList()
                    .containsAll(followed));
    List<RunRecord> resumed = runs().stream().filter(run -> run.started().isAfter(killed)).toList();
    resumed.stream()
        .collect(
            Collectors.groupingBy(
                RunRecord::starter,
                Collectors.summarizingLong(
                    run -> Duration.between(killed, run.started()).toMillis())))
        .forEach(
            (starter, times) ->
                System.out.println(
                    "Resumed by " + starter + " after at most " + times.getMax() + " ms"));
    assertThat(runs())
        .filteredOn(
            run -> run.status() == RunRecord.Status.INTERRUPTED && run.starter().equals("schedule"))
        .hasSize(4)
        .allMatch(run -> victim.name().equals(run.node()));
    assertThat(data.rows("SELECT count(*) FROM tally GROUP BY task HAVING task < " + held))
        .hasSize(held)
        .containsOnly("2");
    assertThat(data.rows("SELECT Name FROM ccMembers WHERE Name = 'second'")).hasSize(held);
    assertThat(site.ok("cluster", "nodes"))
        .containsPattern(Pattern.quote(victim.name()) + " +down");
  }

  private void startNodes() throws IOException {
    site.ok("setting", "set", "runs-at-once", "4");
    List<Program> started = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Program node =
          new Program(
              folder,
              "RDS_HOME="
                  + site.joinedBy(folder.resolve("node" + i), server.url("postgres")).home.folder(),
              "JAVA_OPTS=-Xmx256m -XX:TieredStopAtLevel=1 -Drds.limit.leaseSeconds="
                  + Integer.getInteger("cluster.leaseSeconds", 10),
              Program.RDS,
              "serve",
              "--port",
              "0");
      nodes.put("starting " + i, node);
      started.add(node);
    }
    started.forEach(node -> nodes.put(node.awaitOutput("serving at (\\S+) "), node));
  }

  /** Adds tasks that fall due at once, and not again. */
  private void fire(int from, int to) {
    for (int i = from; i < to; i++) {
      String xml =
          TestSite.members(web.on("/" + i, TestSite.stream(i + "=first")), "")
              .replace(
                  "</Task>",
                  "<RunSQL><SQL>INSERT INTO tally VALUES (" + i + ")</SQL></RunSQL></Task>");
      site.site()
          .documents()
          .put(
              Document.Kind.REQUEST,
              new Documents.Edit("Task" + i, xml, new Schedule.Every(600), true),
              "test");
    }
  }

  private void awaitTally(int tasks, int runs) {
    await()
        .atMost(LONG)
        .ignoreExceptions()
        .until(
            () ->
                tally() >= runs
                    && runs().stream().noneMatch(run -> run.status() == RunRecord.Status.RUNNING));
    assertThat(data.rows("SELECT count(DISTINCT task), count(*) FROM tally"))
        .containsExactly(tasks + "|" + runs);
  }

  private int tally() {
    return data.rows("SELECT task FROM tally").size();
  }

  private long requests(String target) {
    return web.seen.stream().filter(seen -> seen.target().matches(target)).count();
  }

  private List<RunRecord> runs() {
    return site.site().runs().list(new RunHistory.Filter(null, null, null, 10_000));
  }

  private Stream<RunRecord> liveRuns() {
    return runs().stream().filter(run -> run.starter().equals("live"));
  }

  private List<Cluster.Node> up() {
    return site.site().cluster().orElseThrow().nodes().stream().filter(Cluster.Node::up).toList();
  }
}
