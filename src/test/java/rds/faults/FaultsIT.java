package rds.faults;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import rds.testing.Cable;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.Servers;
import rds.testing.TestDb;
import rds.testing.TestSite;

/**
 * Two real sites and real databases, broken at random while the source is written. See
 * docs/faults.md.
 */
@EnabledOnOs(OS.LINUX)
class FaultsIT {
  private enum Fault {
    CUT,
    KILL_REQUESTER,
    FULL_DISK_AT_REQUESTER,
    CRASH_TARGET,
    STALL,
    KILL_RESPONDER,
    CRASH_SOURCE,
    FULL_DISK_AT_RESPONDER,
    FULL_SPOOL_AT_REQUESTER
  }

  /** What an undisturbed run took, within which a fault's moment is drawn. */
  private record Cost(long millis, long bytes) {}

  private static final List<Engine> ENGINES =
      List.of(Engine.POSTGRES, Engine.MARIADB, Engine.SQLITE);

  @TempDir Path folder;
  private final Random random = new Random(Long.getLong("faults.seed", 1));
  private final Map<Engine, TestDb> targets = new EnumMap<>(Engine.class);
  private final Map<Engine, Servers.Server> servers = new EnumMap<>(Engine.class);
  private final Map<Boolean, Cost> costs = new HashMap<>();
  private final Map<Fault, List<Boolean>> broke = new EnumMap<>(Fault.class);
  private Servers.Server sourceServer;
  private LiveSite responder;
  private LiveSite requester;
  private Ledger ledger;
  private Cable cable;
  private String token;

  @BeforeEach
  void startEverything() throws Exception {
    sourceServer = Servers.startPostgres("fsync=off");
    servers.put(Engine.POSTGRES, Servers.startPostgres("fsync=off"));
    servers.put(Engine.MARIADB, Servers.startMariaDb("--innodb-flush-log-at-trx-commit=2"));
    new TestDb(Engine.MARIADB, servers.get(Engine.MARIADB).url("mysql"))
        .sql("CREATE DATABASE copy");
    targets.put(
        Engine.POSTGRES, new TestDb(Engine.POSTGRES, servers.get(Engine.POSTGRES).url("postgres")));
    targets.put(
        Engine.MARIADB, new TestDb(Engine.MARIADB, servers.get(Engine.MARIADB).url("copy")));
    targets.put(Engine.SQLITE, Engine.SQLITE.fresh());
    ledger = new Ledger(new TestDb(Engine.POSTGRES, sourceServer.url("postgres")));

    responder = new LiveSite(folder.resolve("responder"));
    responder.commands.ok("database", "add", "default", ledger.source.url());
    responder.commands.response(
        "all",
        task("", "<SyncTable><Name>%1$s</Name><RowAlias>%1$s</RowAlias></SyncTable>"),
        "anonymous");
    // What a kill leaves when it falls between making a temporary file and unlinking it.
    Files.createFile(responder.commands.home.scratch().resolve("rds-1"));
    responder.start();
    cable = new Cable(responder.port);
    requester = new LiveSite(folder.resolve("requester"));
    token = requester.commands.ok("account", "add", "test", "--admin");
    for (Engine engine : ENGINES) {
      requester.commands.ok(
          "database", "add", engine.name(), targets.get(engine).sql(Ledger.SCHEMA).url());
      String step =
          Link.step(
              "http://127.0.0.1:" + cable.port() + "/RDSResponder?task=all",
              "%1$s",
              "id",
              "<RowAlias>%1$s</RowAlias><DeleteMissing>true</DeleteMissing>");
      requester.commands.request(engine.name(), task("<Database>" + engine + "</Database>", step));
    }
    requester.start();
    responder.awaitStart();
    requester.awaitStart();
  }

  private static String task(String head, String step) {
    return Ledger.TABLES.stream()
        .map(step::formatted)
        .collect(joining("", "<Task>" + head, "</Task>"));
  }

  @AfterEach
  void stopEverything() throws Exception {
    for (AutoCloseable part : Arrays.asList(requester, responder, cable, ledger)) {
      if (part != null) {
        part.close();
      }
    }
  }

  @Test
  void theCopyIsAlwaysAStateThatTheSourceHad() throws Exception {
    ENGINES.forEach(this::converge);
    converge(Engine.SQLITE);
    for (int round = 0; round < Integer.getInteger("faults", Fault.values().length); round++) {
      Fault fault = Fault.values()[round % Fault.values().length];
      Engine engine = ENGINES.get(random.nextInt(fault == Fault.CRASH_TARGET ? 2 : 3));
      boolean firstLoad =
          fault == Fault.FULL_SPOOL_AT_REQUESTER
              || (random.nextInt(3) == 0 && fault != Fault.FULL_DISK_AT_RESPONDER);
      if (firstLoad) {
        targets.get(engine).sql("DELETE FROM entry", "DELETE FROM account", "DELETE FROM clock");
      }
      int before = Ledger.version(targets.get(engine));
      String result = disturb(fault, engine, costs.get(firstLoad));
      System.out.printf(
          "%d %s %s %s%n",
          round, fault, engine, result.replaceAll("(?s).*\"error\": ?(null|\".*?\"),.*", "$1"));
      broke.computeIfAbsent(fault, unused -> new ArrayList<>()).add(!isOk(result));
      assertThat(result).doesNotContain("a fault of its own");
      assertThat(Ledger.check(targets.get(engine))).isGreaterThanOrEqualTo(before);
      converge(engine);
    }
    await().atMost(Duration.ofSeconds(70)).untilAsserted(this::nothingHasLeaked);
    broke.forEach(
        (fault, runs) ->
            System.out.printf(
                "| %s | %d | %d |%n", fault, runs.size(), Collections.frequency(runs, true)));
    System.out.println("Source transactions: " + Ledger.version(ledger.source));
  }

  /** Makes one run meet the fault, mends what was broken, and gives the run's result. */
  private String disturb(Fault fault, Engine engine, Cost cost) throws Exception {
    double moment = random.nextDouble();
    long bytes = (long) (cost.bytes() * moment);
    Cable.Break cut = random.nextBoolean() ? Cable.Break.CLOSE : Cable.Break.RESET;
    LiveSite site = fault.name().endsWith("REQUESTER") ? requester : responder;
    if (fault == Fault.CUT || fault == Fault.STALL) {
      cable.breakAt(bytes, fault == Fault.CUT ? cut : Cable.Break.STALL);
      return run(engine).join();
    }
    if (fault.name().startsWith("FULL")) {
      // Room for the store to record the run lets it reach the download.
      long room = fault == Fault.FULL_SPOOL_AT_REQUESTER ? site.shrinkStore() : 0;
      site.limitFiles("" + (room + (long) ((costs.get(true).bytes() - room) * moment)));
      String result = run(engine).join();
      site.limitFiles("unlimited");
      return result;
    }
    if (fault == Fault.CRASH_SOURCE) {
      ledger.block(Ledger.TABLES.get(random.nextInt(Ledger.TABLES.size())));
    }
    CompletableFuture<String> result = run(engine);
    // The responder is needed only in the first part of a run.
    Thread.sleep((long) (cost.millis() * moment * (fault == Fault.KILL_RESPONDER ? 0.5 : 1.2)));
    switch (fault) {
      case CRASH_SOURCE -> Servers.crash(sourceServer);
      case CRASH_TARGET -> Servers.crash(servers.get(engine));
      default -> site.killAndStart();
    }
    return result.join();
  }

  /** The very next run must succeed, and bring all that the source had when it began. */
  private void converge(Engine engine) {
    boolean firstLoad = Ledger.version(targets.get(engine)) == 0;
    int atStart = Ledger.version(ledger.source);
    cable.reset();
    long start = System.nanoTime();
    assertThat(run(engine).join()).matches(FaultsIT::isOk, "is ok");
    Cost cost = new Cost((System.nanoTime() - start) / 1_000_000, cable.reset());
    costs.merge(
        firstLoad,
        cost,
        (a, b) -> new Cost(Math.min(a.millis(), b.millis()), Math.min(a.bytes(), b.bytes())));
    assertThat(Ledger.check(targets.get(engine))).isGreaterThanOrEqualTo(atStart);
  }

  private CompletableFuture<String> run(Engine engine) {
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + requester.port + "/run?task=" + engine))
            .headers(TestSite.bearer(token))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    return TestSite.HTTP
        .sendAsync(request, HttpResponse.BodyHandlers.ofString())
        .handle((response, lost) -> lost == null ? response.body().strip() : "no answer")
        .orTimeout(90, TimeUnit.SECONDS);
  }

  private static boolean isOk(String result) {
    return result.matches("(?s).*\"status\": ?\"ok\".*");
  }

  private void nothingHasLeaked() throws IOException {
    assertThat(requester.workingFiles()).isEmpty();
    assertThat(responder.workingFiles()).isEmpty();
    assertThat(cable.open).as("connections between the sites").hasValueLessThanOrEqualTo(2);
    for (TestDb db : List.of(ledger.source, targets.get(Engine.POSTGRES))) {
      assertThat(
              db.rows(
                  "SELECT tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')"
                      + " AND tablename <> 'rds_columns'"))
          .containsExactlyInAnyOrderElementsOf(Ledger.TABLES);
      assertThat(db.rows("SELECT query FROM pg_stat_activity WHERE state LIKE 'idle in%'"))
          .isEmpty();
      assertThat(db.rows("SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'"))
          .hasSizeLessThan(8);
    }
    TestDb maria = targets.get(Engine.MARIADB);
    // Outside PostgreSQL, the journal keeps one table of its own.
    List<String> journalled = new ArrayList<>(Ledger.TABLES);
    journalled.addAll(List.of("rds_commits", "rds_columns"));
    assertThat(maria.rows("SHOW TABLES")).containsExactlyInAnyOrderElementsOf(journalled);
    assertThat(maria.rows("SELECT trx_id FROM information_schema.innodb_trx")).isEmpty();
    assertThat(maria.rows("SHOW PROCESSLIST")).hasSizeLessThan(8);
    assertThat(
            targets.get(Engine.SQLITE).rows("SELECT name FROM sqlite_master WHERE type = 'table'"))
        .containsExactlyInAnyOrderElementsOf(journalled);
    assertThat(requester.commands.ok("runs", "--limit", "1000")).doesNotContain("running");
  }
}
